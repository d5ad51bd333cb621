"""Writing a recording with some stretches left out."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from earmark.audio.clips import KINDS, check_clip_name, write_blocks
from earmark.audio.decode import Audio
from earmark.core import progress
from earmark.core.arrays import Samples

FADE_SECONDS = 0.012


def write_without(source: Path, cuts: Sequence[tuple[float, float]], path: Path) -> None:
    """The cuts are in seconds, in order."""
    check_clip_name(path)
    with Audio(source) as audio:
        rate = KINDS[path.suffix.lower()][2] or audio.rate
        write_blocks(_faded(_kept(audio, cuts, rate), round(FADE_SECONDS * rate)), path, rate)


def _kept(
    audio: Audio, cuts: Sequence[tuple[float, float]], rate: int
) -> Iterator[tuple[Samples, bool]]:
    """Samples, and whether a cut comes before them."""
    coming = ((round(start * rate), round(end * rate)) for start, end in cuts)
    never = (math.inf, math.inf)
    (start, end), position, is_after_cut = next(coming, never), 0, False
    with progress.task("Cutting", audio.expected_seconds or 0) as advance:
        for block in audio.blocks(rate, quiet=True):
            advance(len(block) / rate)
            while len(block):
                if position >= end:
                    start, end = next(coming, never)
                    continue
                is_kept = position < start
                count = int(min((start if is_kept else end) - position, len(block)))
                if is_kept:
                    yield block[:count], is_after_cut
                block, position, is_after_cut = block[count:], position + count, not is_kept


def _faded(pieces: Iterator[tuple[Samples, bool]], fade: int) -> Iterator[Samples]:
    """The two sides of each cut overlap, one dying away as the other comes in."""
    held = np.zeros(0, np.float32)
    for samples, is_after_cut in pieces:
        overlap = min(len(held), len(samples)) * is_after_cut
        rise = np.linspace(0, 1, overlap + 2, dtype=np.float32)[1:-1]
        stays = len(held) - overlap
        blend = held[stays:] * (1 - rise) + samples[:overlap] * rise
        joined = np.concatenate([held[:stays], blend, samples[overlap:]])
        yield joined[:-fade]
        held = joined[-fade:]
    yield held
