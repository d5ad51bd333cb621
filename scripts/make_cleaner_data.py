"""Write what the cleaner and its teacher are trained on, besides CS2W and Disfl-QA.

ami.jsonl      AMI, with its discourse markers relabelled by rule
talk.txt       ICSI's meetings, for the teacher to label
stumbles.jsonl Mandarin and questions with made-up stumbles, for the teacher to judge
written.jsonl  the sentences of training-data/cleaning, clauses that begin alike, and questions
fluent.txt     prose, questions and the edited speech of committees

QMSum also holds AMI's meetings, some of which are measured on, so none of them is added.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from itertools import pairwise
from pathlib import Path

from earmark.cleaning.features import FILLER, KEEP, REPAIR, parts
from earmark.core.words import HAN, join, split
from earmark.lab.data.labelled import from_notation, read_training_data, words_of
from earmark.lab.data.squad import read_squad
from earmark.lab.training.disfluencies import BREAK, Stumbler, is_chinese
from earmark.models import store
from earmark.models.catalogue import VECTORS
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.text.sentences import ends_sentence, sentences

HESITATIONS = {"uh", "um", "er", "erm", "oh", "ooh", "ah", "eh", "huh"}
NEVER_FILLERS = set("so sort kind of kinda sorta just maybe think dunno guess mmhmm".split())
BEFORE_ADVERB = set(
    """as very pretty really quite so too how that do does did done doing work works worked working
    go goes went going sell sells it fit fits not be is might may""".split()
)
BEFORE_KNOWING = set("do did dont didnt if as would will when that let lets should how".split())
AFTER_KNOWING = set("what that how where who why which about if whether".split())

WRITTEN = Path(__file__).parent.parent / "training-data"
# Those of the other languages, which stand for many spellings.
OTHER_HESITATIONS = {
    "de": "äh ähm äh ähm öhm hm",
    "es": "eh eh ehm mmm",
    "fr": "euh euh euh heu hum",
    "pt": "ahn hã hum éh",
    "ru": "э ээ э-э эм ммм",
}
QUESTION_CUES = """no|no|no|no wait|no no|no sorry|sorry|or rather|rather|I mean|or wait|er|uh
|um|or uh|oh no|actually|scratch that|no make that|no tell me|er uh|or no|uh no
|ah sorry|or actually"""
# How many times each line of training-data/cleaning is filled in.
DRAWS = {"en": 45, "zh": 90}
OTHER_DRAWS, STUMBLES, ECHOES = 70, 4000, 2500


def relabelled(tokens, labels):
    forms = ["", *(parts(token).form for token in tokens), "", ""]
    labels = list(labels)
    for at, token in enumerate(tokens):
        before, form, after, then = forms[at : at + 4]
        opens = not at or bool(parts(tokens[at - 1]).after) or before in HESITATIONS
        if form in HESITATIONS:
            labels[at] = FILLER
        elif labels[at] == REPAIR:
            continue
        elif form in NEVER_FILLERS or (form == "i" and after in NEVER_FILLERS):
            labels[at] = KEEP
        elif form == "well" and after not in ("done", "known", "enough"):
            labels[at] = FILLER if opens or before not in BEFORE_ADVERB else KEEP
        elif form == "actually":
            labels[at] = FILLER if opens else KEEP
        elif (form, after) == ("i", "mean") and before != "what":
            labels[at : at + 2] = FILLER, FILLER
        elif (form, after) == ("you", "know") and not parts(token).after:
            is_set_off = bool(parts(tokens[at + 1]).after)
            is_verb = (before in BEFORE_KNOWING and not (opens or is_set_off)) or (
                before in ("do", "as", "dont") or (then in AFTER_KNOWING and not is_set_off)
            )
            labels[at : at + 2] = [KEEP if is_verb else FILLER] * 2
    return labels


def spoken(turn):
    """A turn of QMSum as it would be written, with a dash where the speaker broke off."""
    text = re.sub(r"\{(?!disfmarker)\w+\}", "", turn["content"])
    text = re.sub(r" +(?=[,.?!;:]|'(?:s|m|d|ll|re|ve)\b)", "", text).replace(" - ", "-")
    return words_of(re.sub(r"[,.]? *\{disfmarker\}[.?]?", BREAK, text))


def with_breaks(tokens, turns):
    """AMI's labelled words, with the dashes that the same words have in QMSum."""
    forms = [parts(token).form for token in tokens]
    for words in turns.get(forms[0], ()):
        if [parts(word).form for word in words[: len(forms)]] == forms:
            return [w if w.endswith(BREAK) else t for t, w in zip(tokens, words, strict=False)]
    return tokens


def meetings(ami, qmsum):
    """AMI's labelled sentences."""
    endings = defaultdict(lambda: defaultdict(list))
    for meeting in qmsum:
        said = defaultdict(list)
        for turn in meeting["turns"]:
            said[turn["speaker"]] += spoken(turn)
        for words in said.values():
            for at, word in enumerate(words):
                endings[meeting["id"]][parts(word).form].append(words[at : at + 100])
    for row in ami:
        labelled = zip(row["tokens"], relabelled(row["tokens"], row["labels"]), strict=True)
        if kept := [(token, label) for token, label in labelled if parts(token).form]:
            tokens, labels = zip(*kept, strict=True)
            turns = endings[row["source"].split(".")[0]] if len(tokens) > 2 else {}
            yield {"tokens": with_breaks(tokens, turns), "labels": labels}


def read_rows(path):
    return list(map(json.loads, path.read_text(encoding="utf-8").strip().split("\n")))


def in_sentences(text):
    words = [word[0] for word in split(text)]
    return [join(words[part]) for part in sentences(words) if ends_sentence(words[part][-1])]


def varied(texts, chance):
    """Written Chinese is scarce, so its words are swapped, often for an echo of a neighbour.

    Some are doubled as in 干干净净, which is no stumble.
    """
    tokenizer = text_encoder.read_tokenizer(Checkpoint(store.originals(VECTORS)))
    words = sorted(word for word in tokenizer.get_vocab() if re.fullmatch(f"[{HAN}]{{2}}", word))
    holding = defaultdict(list)
    for word in words:
        for character in dict.fromkeys(word):
            holding[character].append(word)
    for share in (0, 0, 0.1, 0.1, 0.2, 0.2, 0.2, 0.3, 0.3, 0.3, 0.4, 0.4):
        for text in texts:
            written = ""
            for piece in re.findall(f"[{HAN}]+|[^{HAN}]+", text):
                encoded = tokenizer.encode(piece, add_special_tokens=False).tokens
                for word in (t.lstrip("▁") for t in encoded) if piece[0] in holding else [piece]:
                    if len(word) == 2 and word[0] in holding and chance.random() < share:
                        echoes = holding.get(chance.choice(written[-6:] + written[-1:] * 2 or " "))
                        word = chance.choice(echoes if echoes and chance.random() < 0.4 else words)
                        word = word[0] * 2 + word[1] * 2 if chance.random() < 0.04 else word
                    written += word * (word not in (written[-2:], "<unk>"))
            yield written


def talk(meeting, chance):
    """Each speaker's sentences, a few at a time, joined across other speakers' interruptions."""
    said = defaultdict(list)
    for turn in meeting["turns"]:
        words = spoken(turn)
        for at, word in enumerate(words, 1):
            held = said[turn["speaker"]]
            held.append(word)
            is_dropped = at == len(words) and word.endswith(BREAK)
            stops = ends_sentence(word) and (at == len(words) or chance.random() < 0.7)
            if is_dropped or stops or len(held) == 90:
                if len(held) > 3:
                    yield " ".join(held)
                held.clear()


def filled(line, lists, chance):
    """One of the sentences that a line of training-data/cleaning stands for."""
    drawn = {}

    def entry(match):
        if match[0] not in drawn:
            drawn[match[0]] = chance.choice([e for e in lists[match[1]] if e not in drawn.values()])
        return filled(drawn[match[0]], lists, chance) if "$" in drawn[match[0]] else drawn[match[0]]

    line = re.sub(r"\(([^()]*)\)", lambda match: chance.choice(match[1].split("|")), line)
    return re.sub(r"\$([a-z]+)\d?", entry, line)


def written(language, chance):
    lines = (WRITTEN / "cleaning" / f"{language}.txt").read_text(encoding="utf-8").splitlines()
    defined = (line[1:].split(" = ") for line in lines if " = " in line)
    lists = {name: entries.split("|") for name, entries in defined}
    for line in (line for line in lines if " = " not in line):
        for _ in range(DRAWS.get(language, OTHER_DRAWS)):
            text = filled(line, lists, chance)
            text = re.sub(r"(^\W*|\. )(\w)", lambda match: match[1] + match[2].upper(), text)
            yield list(zip(*from_notation(text)[:2], strict=True))


def other_language(language, prose, chance):
    """Its sentences as they are, and with hesitations and repeats. Meant doubles stay meant."""
    texts = [*written(language, chance), *([(w, KEEP) for w in words_of(text)] for text in prose)]
    doubled = {a.lower() for text in texts for (a, _), (b, _) in pairwise(text) if a.lower() == b}

    def hesitation():
        return [(chance.choice(OTHER_HESITATIONS[language].split()) + comma(0.7), FILLER)]

    def comma(often):
        return "," * (chance.random() < often)

    for text in texts:
        speech, rate = [], chance.choice((0, 0.06, 0.12))
        for at, (word, label) in enumerate(text):
            speech += hesitation() if chance.random() < rate / 2 else []
            while label == KEEP and chance.random() < rate * (2 if len(word) < 5 else 0.6):
                said = [w for w, _ in text[at : at + chance.choice((1, 1, 1, 2, 2, 3, 4))]]
                if any(parts(w).after for w in said) or join(said).lower() in doubled:
                    break
                if len(said[-1]) > 4 and chance.random() < 0.2:
                    said[-1] = said[-1][: chance.randint(1, 4)] + "-"
                else:
                    said[-1] += comma(0.3)
                speech += [(w, REPAIR) for w in said]
                speech += hesitation() if chance.random() < 0.2 else []
                word = word if at or chance.random() < 0.1 else word.lower()
            speech.append((word, label))
        yield speech


def echoes(texts, chance):
    """Whole clauses that begin alike, one after another: I lost my house, I lost my job."""
    alike, endings = defaultdict(dict), defaultdict(list)
    for clause in (c for text in texts for c in re.split("[,.?!，。？！]", text)):
        words = words_of(clause)
        size = 1 + is_chinese(words)
        if len(words) > 2 * size:
            endings[words[-size - 1]].append(words[-size:])
        if 2 * size < len(words) < 6 + 3 * size:
            alike[join(words[: 1 + size]).lower()][join(words)] = words
    groups = [list(group.values()) for group in alike.values()]
    large = [group for group in groups if len(group) > 2]
    for _ in range(ECHOES):
        count, words = chance.choice((2, 2, 3)), chance.choice(chance.choice(groups))
        size = 1 + is_chinese(words)
        others = chance.choices(endings[words[-size - 1]], k=count - 1)
        chosen = [words, *(words[:-size] + ending for ending in others)]
        if chance.random() < 0.4 or len(set(map(join, chosen))) < count:
            chosen = chance.sample(chance.choice(large), count)
        clauses, (comma, stop) = list(map(join, chosen)), "，。" if size == 2 else (", ", ".")
        clauses[1:] = [c if c[:2] in ("I ", "I'") else c[0].lower() + c[1:] for c in clauses[1:]]
        yield [(word, KEEP) for word in words_of(comma.join(clauses) + stop)]


def asked_with_no(texts, questions, chance):
    """Questions in which "no" is meant: Which law gives no protection?"""
    for text in texts:
        for found in re.findall(r"(?:\w+ ){1,3}no \w[\w ]*", text) * 3:
            opening = words_of(chance.choice(questions))[: chance.randint(1, 4)]
            yield [(word, KEEP) for word in opening + f"{' '.join(found.split()[:12])}?".split()]


def asked_anew(paragraph, chance):
    """A question that starts as another, or has a phrase of its paragraph in a wrong place."""
    words, other = (words_of(chance.choice(paragraph.questions).text) for _ in range(2))
    if chance.random() < 0.4 or len(words) < 5:
        at, wrong = 0, other[: chance.randint(1, 8)]
        words[0] = words[0].lower()
    else:
        at, source = chance.randrange(1, len(words) - 1), [*other, *words_of(paragraph.text)]
        places = [n for n, word in enumerate(source[:-3]) if word == words[at - 1]]
        start = chance.choice(places) + 1 if places else chance.randrange(len(source))
        again = min(chance.choice((0, 0, 1, 1, 2, 3)), at)
        wrong = [*words[at - again : at], *source[start : start + chance.choice((1, 1, 2, 3))]]
        at -= again
    comma = "," * (chance.random() < 0.25)
    cue = chance.choice(QUESTION_CUES.split("|")).strip()
    cut = words_of(f"{' '.join(parts(word).core for word in wrong)}{comma} {cue}{comma}")
    return (
        [(w, KEEP) for w in words[:at]]
        + [(w, REPAIR) for w in cut]
        + [(w, KEEP) for w in words[at:]]
    )


def as_json(speech, language=None):
    row = dict(zip(("tokens", "labels"), zip(*speech, strict=True), strict=True))
    return json.dumps(row | ({"language": language} if language else {}), ensure_ascii=False)


def files(options, chance):
    labelled, qmsum, sib = map(read_rows, (options.ami, options.qmsum, options.sib))
    known = {row["source"].split(".")[0] for row in labelled}
    yield "ami.jsonl", map(json.dumps, meetings(labelled, [m for m in qmsum if m["id"] in known]))
    yield "talk.txt", (line for m in qmsum if m["id"][0] == "B" for line in talk(m, chance))

    paragraphs = read_squad(options.squad)
    mandarin = [
        [word for word, label in zip(example.words, example.labels, strict=True) if label == KEEP]
        for example in read_training_data([options.cs2w])
    ]
    stumble = Stumbler(mandarin := list(filter(None, mandarin)), chance)
    stumbles = [
        *map(stumble, chance.sample(mandarin, STUMBLES)),
        *(
            asked_anew(p, chance)
            for p in chance.choices([p for p in paragraphs if p.questions], k=STUMBLES)
        ),
    ]
    yield "stumbles.jsonl", map(as_json, stumbles)

    turns = (turn["content"] for m in qmsum if m["id"][0].islower() for turn in m["turns"])
    # Hansard marks the stumbles that it keeps with a dash.
    committees = [s for text in turns for s in in_sentences(text) if BREAK not in s]
    own = [*written("en", chance), *written("zh", chance)]
    own += [*echoes(committees, chance), *echoes(map(join, mandarin), chance)]
    articles = [sentence for p in paragraphs for sentence in in_sentences(p.text)]
    questions = [question.text for p in paragraphs for question in p.questions]
    own += asked_with_no([*articles, *committees], questions, chance)
    own += ([(word, KEEP) for word in words_of(question)] for question in questions)
    lines = list(map(as_json, own))
    news = (WRITTEN / "incidents" / "languages.tsv").read_text(encoding="utf-8").splitlines()
    prose = [(row["language"], row["text"]) for row in sib]
    prose += [re.sub(r"[][{}]", "", line).split("\t")[1:3] for line in news]
    for language in OTHER_HESITATIONS:
        texts = [text for code, text in prose if code == language]
        lines += [as_json(speech, language) for speech in other_language(language, texts, chance)]
    yield "written.jsonl", lines

    fluent = [
        *articles,
        *questions,
        *(row["text"] for row in sib if row["language"] == "en"),
        *varied([row["text"] for row in sib if row["language"] == "zh"], chance),
        *committees,
    ]
    yield "fluent.txt", fluent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    for name in ("ami", "cs2w", "qmsum", "squad", "sib", "folder"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, lines in files(options, random.Random(0)):
        (options.folder / name).write_text("\n".join(lines), encoding="utf-8")
