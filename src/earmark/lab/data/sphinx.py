"""CMU Sphinx, the recogniser that Spoken SQuAD was made with."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from earmark.audio.decode import Audio, as_pcm
from earmark.core.extras import needs
from earmark.core.transcript import Segment, Transcript, Word
from earmark.models.runtime import thread_count

with needs("corpus"):
    from pocketsphinx import Decoder

FRAMES_PER_SECOND = 100
# The quiet that is heard on either side of a sentence.
MARGIN = 0.15


@cache
def _decoder() -> Decoder:
    return Decoder(loglevel="FATAL", maxhmmpf=4000)


def vocabulary() -> dict[str, float]:
    """The words of Sphinx's language model, with their natural log probabilities."""
    model, scale = _decoder().get_lm(), _decoder().logmath
    lines = Path(_decoder().config["dict"]).read_text().splitlines()
    words = filter(str.isalpha, (line.split()[0] for line in lines))
    found = {word: scale.log_to_ln(model.prob([word])) for word in words}
    return {word: likelihood for word, likelihood in found.items() if likelihood > -50}


def _recognise(path: Path, truth: Transcript) -> Transcript:
    decoder, segments = _decoder(), []
    spans = [((s.start or 0) - MARGIN, (s.end or 0) + MARGIN) for s in truth.segments]
    with Audio(path) as audio:
        for (offset, _), samples in zip(spans, audio.stretches(spans), strict=True):
            decoder.start_utt()
            decoder.process_raw(as_pcm(samples), full_utt=True)
            decoder.end_utt()
            words = [
                Word(
                    heard.word.partition("(")[0].rstrip("."),
                    round(offset + heard.start_frame / FRAMES_PER_SECOND, 3),
                    round(offset + (heard.end_frame + 1) / FRAMES_PER_SECOND, 3),
                )
                for heard in decoder.seg() or ()
                if heard.word[0] not in "<["
            ]
            if words:
                words[-1] = replace(words[-1], text=f"{words[-1].text}.")
                segments.append(Segment.of(words, "en"))
    return Transcript(tuple(segments), truth.duration)


def recognise(paths: Sequence[Path], truths: Sequence[Transcript]) -> Iterator[Transcript]:
    """As in the paper, a sentence at a time. Only the sentences' times come from `truths`."""
    # Sphinx holds the interpreter's lock.
    with ProcessPoolExecutor(thread_count(), get_context("spawn")) as pool:
        yield from pool.map(_recognise, paths, truths)
