"""Write the two files that the shipped cleaner is trained on, besides CS2W and Disfl-QA.

ami.jsonl is AMI with its discourse markers relabelled by rule, to Switchboard's habit. fluent.txt
is written prose and questions, and sentences in which a repeated word or a "no" is meant.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from pathlib import Path

from earmark.cleaning.features import FILLER, KEEP, REPAIR, parts
from earmark.core.words import HAN, join, split
from earmark.lab.data.labelled import read_labelled
from earmark.lab.data.squad import read_squad
from earmark.lab.training.disfluencies import SORTS
from earmark.models import store
from earmark.models.catalogue import VECTORS
from earmark.models.graphs import text_encoder
from earmark.models.graphs.weights import Checkpoint
from earmark.text.sentences import ends_sentence, sentences

HESITATIONS = {"uh", "um", "er", "erm", "oh", "ah", "eh"}
NEVER_FILLERS = set("so sort kind of kinda sorta just maybe think dunno guess mmhmm".split())
BEFORE_ADVERB = set(
    """as very pretty really quite so too how that do does did done doing work works worked working
    go goes went going sell sells it fit fits not be is might may""".split()
)
BEFORE_KNOWING = set("do did dont didnt if as would will when that let lets should how".split())
AFTER_KNOWING = set("what that how where who why which about if whether".split())

MEANT = """\
She had had enough of it. If we had had more time, we would have stayed. They had had no food.
He had had a long day. I had had the same idea. The town had had two floods by then.
It was very, very cold. That is really, really good. It took a long, long time.
Many, many people came.
No, no one came. No, no one knew. No, no water got in. No, not yet. No, I did not.
I said no and he left. The answer was no. There was no way out. We had no water, no food, no light.
I know that that is true. He said that that road was shut. What it is is a mess.
I am sorry that I was late. We are sorry for your loss. Please wait for the bus. We had to wait.
I mean it. I mean what I say. That is what I mean. Do you know the way? You know him well.
The well ran dry. We dug a well. She is not well. It went well. Well water is safe to drink.
I like the town. It looks like rain. They walked rather than drove. It was rather late.
More and more people left. It got worse and worse. We went from door to door, day after day.
Little by little, step by step, it was rebuilt. They met face to face. Bye bye. It was so so.
I gave her her keys. When you came in in the morning, it was gone. They moved on on Monday.
谢谢你们的帮助。 谢谢大家。 我想去看看。 你看看这个。 我们试试吧。 让我想想。 大家慢慢走。
妈妈和爸爸都来了。 他天天都去。 我们研究研究再说。 你休息休息吧。 人人都知道。 我们好好商量商量。
他一步一步地往前走。 这样做不对。 你说的不对。 他不是老师，是医生。 你要不要去？ 这个人是不是你？
我想要那个。 那个人就是我哥哥。 问题就是没有水。 他高高兴兴地回家了。 我们一个一个地数。
"""
EVENTS = """They came|It was closed|I saw her|The talks began|We have no power|She will be back
|The water rose|You can go|It rained|We were told|The shops are open""".replace("\n", "").split("|")
DIGITS = "zero oh one two three four five six seven eight nine".split()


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


def in_sentences(text):
    words = [word[0] for word in split(text)]
    return [join(words[part]) for part in sentences(words) if ends_sentence(words[part][-1])]


def varied(texts, chance):
    """Written Chinese is scarce, so its words are swapped, often for an echo of a neighbour."""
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
                    written += word * (word not in (written[-2:], "<unk>"))
            yield written


def dated(chance):
    """Days and months are seldom in the other texts, and are what people most often correct."""
    when = chance.choice(("on", "by", "until", "last", "since", "in"))
    day, other = chance.sample(SORTS[when == "in" or chance.random() < 0.2], 2)
    event = chance.choice(EVENTS)
    return chance.choice(
        [f"{event} {when} {day}."] * 3
        + [f"{event} {when} {day} and {other}.", f"{event} {when} {day}, not {other}."]
        + [f"{event} {when} {day}, no one knows why.", f"{event} {when} {day}, no later."]
    )


def numbers(chance):
    def digits(choices, space):
        return space.join(chance.choice(choices) for _ in range(chance.randint(5, 10)))

    opening = chance.choice(("Call", "The number is", "My phone is", "It was", "Room"))
    yield f"{opening} {digits(chance.sample(DIGITS, 3), ' ')}."
    yield f"{opening} {digits(chance.sample('0123456789', 3), ' ')}."
    opening = chance.choice(("电话是", "号码是", "请打", "他住在"))
    yield f"{opening}{digits(chance.sample('零一幺二三四五六七八九', 3), '')}。"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("ami", "squad", "sib", "folder"):
        parser.add_argument(name, type=Path)
    options, chance = parser.parse_args(), random.Random(0)
    options.folder.mkdir(parents=True, exist_ok=True)
    ami = (
        json.dumps({"tokens": entry.tokens, "labels": relabelled(entry.tokens, entry.labels)})
        for entry in read_labelled(options.ami)
    )
    (options.folder / "ami.jsonl").write_text("\n".join(ami), encoding="utf-8")
    paragraphs = read_squad(options.squad)
    rows = list(map(json.loads, options.sib.read_text(encoding="utf-8").strip().split("\n")))
    fluent = [
        *(sentence for p in paragraphs for sentence in in_sentences(p.text)),
        *(question.text for p in paragraphs for question in p.questions),
        *(row["text"] for row in rows if row["language"] == "en"),
        *varied([row["text"] for row in rows if row["language"] == "zh"], chance),
        *(dated(chance) for _ in range(1000)),
        *in_sentences(MEANT) * 15,
        *(line for _ in range(100) for line in numbers(chance)),
    ]
    (options.folder / "fluent.txt").write_text("\n".join(fluent), encoding="utf-8")
