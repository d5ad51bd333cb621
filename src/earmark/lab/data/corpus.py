"""Spoken SQuAD's recipe (Li et al. 2018): text, to speech, to noisy speech, to transcripts."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.audio.clips import write_samples
from earmark.audio.decode import Audio
from earmark.core import progress
from earmark.core.files import write_text
from earmark.core.transcript import Transcript
from earmark.formats.read import read_transcript
from earmark.formats.write import render
from earmark.lab.data.recognised import transcripts_of
from earmark.lab.data.squad import Paragraph, Truth, write_squad
from earmark.lab.data.voices import Voice, with_noise
from earmark.models.runtime import in_parallel, once
from earmark.pipeline.stages import Options
from earmark.text.excerpt import Excerpt


def build(
    paragraphs: Sequence[Paragraph],
    folder: Path,
    voices: Sequence[str],
    levels: Sequence[float | None],
    recogniser: str,
) -> list[Path]:
    """A SQuAD file for each signal-to-noise ratio, or `None` for none. Finished work is reused."""
    for paragraph in paragraphs:  # refuse a wrong file before the slow work
        for truth in (truth for question in paragraph.questions for truth in question.answers):
            truth.words_of(paragraph.text)
    spoken = speak([paragraph.text for paragraph in paragraphs], folder / "speech", voices)
    truths = [read_transcript(audio.with_suffix(".json")) for audio in spoken]
    written = []
    for snr in levels:
        level = folder / f"{recogniser}-{level_name(snr)}"
        transcripts = [level / audio.with_suffix(".json").name for audio in spoken]
        todo = {path: n for n, path in enumerate(transcripts) if not path.exists()}
        for path, n in todo.items():
            add_noise(spoken[n], snr, n, path.with_suffix(".flac"))
        recordings = [path.with_suffix(".flac") for path in todo]
        heard = _recognise(recogniser, recordings, [truths[n] for n in todo.values()])
        with progress.task(f"Recognising {level.name}", len(todo)) as advance:
            for path, transcript in zip(todo, heard, strict=True):
                write_text(path, render(transcript, "json"))
                advance(1)
        written.append(level.with_name(f"{level.name}.json"))
        write_squad(list(map(_timed, paragraphs, truths, transcripts)), written[-1])
    return written


def level_name(snr: float | None) -> str:
    return "clean" if snr is None else f"{snr:g}dB"


def add_noise(source: Path, snr: float | None, seed: int, path: Path) -> None:
    with Audio(source) as audio:
        samples = np.concatenate(list(audio.blocks()))
    write_samples(samples if snr is None else with_noise(samples, snr, seed), path)


def speak(texts: Sequence[str], folder: Path, names: Sequence[str]) -> list[Path]:
    """The voices take turns. Beside each file is its true transcript."""
    load = once(Voice)

    def say(numbered: tuple[int, str]) -> Path:
        voice, text = names[numbered[0] % len(names)], numbered[1]
        path = folder / f"{hashlib.sha256(ascii((voice, text)).encode()).hexdigest()[:12]}.flac"
        if not path.with_suffix(".json").exists():
            speech = load(voice).speak(text)
            write_samples(speech.samples, path)
            write_text(path.with_suffix(".json"), render(speech.transcript, "json"))
        return path

    return list(progress.each("Speaking", in_parallel(say, enumerate(texts)), len(texts)))


def _recognise(name: str, paths: list[Path], truths: list[Transcript]) -> Iterator[Transcript]:
    if name == "sphinx":
        from earmark.lab.data.sphinx import recognise

        return recognise(paths, truths)
    return transcripts_of(paths, Options())


def _timed(paragraph: Paragraph, said: Transcript, transcript: Path) -> Paragraph:
    excerpt = Excerpt(said)

    def timed(truth: Truth) -> Truth:
        numbers = truth.words_of(paragraph.text)
        start, stop = excerpt.times(numbers[0], numbers[-1] + 1)
        return replace(truth, times=(start or 0.0, stop or 0.0))

    answerable = (question for question in paragraph.questions if question.answers)
    questions = (replace(q, answers=tuple(map(timed, q.answers))) for q in answerable)
    return replace(paragraph, questions=tuple(questions), transcript=transcript)
