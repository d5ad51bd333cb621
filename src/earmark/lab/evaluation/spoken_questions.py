"""Table 3 of Stoyanchev et al. (2008): what each language model does for spoken questions."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from earmark.archive.archive import Archive
from earmark.core.errors import InputError
from earmark.entities import tagger
from earmark.entities.targets import has_pronoun
from earmark.lab import scores
from earmark.lab.data import corpus
from earmark.lab.data.squad import Paragraph, Question, spread
from earmark.lab.data.voices import VOICES
from earmark.lab.evaluation import qa
from earmark.lab.evaluation.asr import count_errors, rates
from earmark.models.runtime import once
from earmark.recognition.decoding.beam import Scorer
from earmark.recognition.decoding.biasing import Biasing, Source, Tokens
from earmark.recognition.decoding.question_model import fusion
from earmark.search.passages import passages
from earmark.teaching.manifests import as_clip
from earmark.text.excerpt import Excerpt
from earmark.text.terms import find_phrase, terms

NOISE_LEVELS = (None, 5.0)
NO_MODEL, DEFAULT = "no model", "Earmark"


class Spoken(NamedTuple):
    question: Question
    target: str
    says_name: bool


def choose(paragraphs: Sequence[Paragraph], count: int) -> list[Spoken]:
    """`count` questions that contain a name, and a quarter as many with a pronoun instead."""
    named, unnamed, find = [], [], tagger.load()
    for _, paragraph, question in qa.questions(paragraphs, None):
        if question.answers:
            if found := [question.text[start:end] for start, end, _ in find(question.text)]:
                named.append(Spoken(question, max(found, key=len), True))
            elif has_pronoun(question.text) and terms(paragraph.title):
                unnamed.append(Spoken(question, paragraph.title.replace("_", " "), False))
    if not named + unnamed:
        raise InputError("No question has a name or a pronoun. Give another SQuAD file.")
    return spread(named, count) + spread(unnamed, -(-count // 4))


def evaluate(paragraphs: Sequence[Paragraph], count: int, work: Path) -> Iterator[qa.Row]:
    chosen = choose(paragraphs, count)
    clean = corpus.speak([spoken.question.text for spoken in chosen], work / "speech", VOICES)
    articles = [
        Paragraph(title, "\n\n".join(p.text for p in group), ())
        for title, group in groupby(paragraphs, lambda paragraph: paragraph.title)
    ]
    texts = [
        Excerpt(t).text(*words) for t in map(qa.heard, paragraphs) for words in passages(t.words)
    ]
    with qa.archive_of(list(map(qa.heard, articles))) as archive:
        hear = partial(_hear, archive, once(lambda t, wording: fusion(t, texts, wording)))
        for snr in NOISE_LEVELS:
            level = corpus.level_name(snr)
            files = [work / level / path.name for path in clean]
            for seed, (source, file) in enumerate(zip(clean, files, strict=True)):
                corpus.add_noise(source, snr, seed, file)
            heard = qa.each(
                f"Hearing, {level}", lambda pair: hear(*pair), list(zip(files, chosen, strict=True))
            )
            for says_name, group in groupby(
                zip(chosen, heard, strict=True), lambda pair: pair[0].says_name
            ):
                pairs = list(group)
                for model in heard[0]:
                    row = {
                        "noise": level,
                        "questions": "name" if says_name else "pronoun",
                        "model": model,
                    }
                    results = [(spoken, texts[model]) for spoken, texts in pairs]
                    answered = snr is not None and says_name and model in (NO_MODEL, DEFAULT)
                    yield (
                        row
                        | _errors(results)
                        | {"answer_f1": _answer_f1(archive, results) if answered else None}
                    )


def _hear(
    archive: Archive, whole: Callable[[Tokens, bool], Scorer | None], path: Path, spoken: Spoken
) -> dict[str, str]:
    asked, plain = archive.spoken_questions, Biasing(encodings={})
    topic = asked.mentioning(spoken.target)
    models: dict[str, Source] = {
        "questions": partial(fusion, passages=()),
        "archive": lambda tokens: whole(tokens, False),
        "archive + questions": lambda tokens: whole(tokens, True),
        "per-name": partial(fusion, passages=topic, wording=False),
        "per-name + questions": partial(fusion, passages=topic),
    }
    ways = {NO_MODEL: partial(asked.recognise, path, plain)}
    ways |= {n: partial(asked.recognise, path, plain.with_source(m)) for n, m in models.items()}
    ways[DEFAULT] = partial(asked.question, path, spoken.target, plain)
    ways[f"{DEFAULT}, not told the name"] = partial(asked.question, path, None, plain)
    heard = dict.fromkeys(ways, "")
    for name, way in ways.items():
        with suppress(InputError):  # no words were heard, so all of them count as errors
            heard[name] = way()
    return heard


def _errors(results: Sequence[tuple[Spoken, str]]) -> qa.Row:
    truths = [as_clip(Path(), spoken.question.text) for spoken, _ in results]
    missed = [not find_phrase(text.split(), s.target) for s, text in results if s.says_name]
    return {
        "count": len(results),
        "wer": rates(count_errors(truths, (text for _, text in results)))["wer"],
        "names_missed": sum(missed) if missed else None,
    }


def _answer_f1(archive: Archive, results: Sequence[tuple[Spoken, str]]) -> float | None:
    def f1(result: tuple[Spoken, str]) -> float:
        found = archive.ask(result[1], top=1, abstain=False) if result[1] else []
        return scores.f1(found[0].text if found else "", result[0].question)

    return qa.percent(qa.each("Asking", f1, results))
