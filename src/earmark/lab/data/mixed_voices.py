"""Pieces of made-up conversation, mixed from clips whose speakers are known."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.audio.pieces import VAD_ONSET, cut
from earmark.audio.source import Source
from earmark.core.arrays import Samples
from earmark.core.sample import SAMPLE_RATE

LONGEST_PIECE = 20 * SAMPLE_RATE


class Turn(NamedTuple):
    speaker: str
    samples: Samples


class Mixed(NamedTuple):
    """`turns` has each one's speaker, start and end, in seconds."""

    samples: Samples
    turns: list[tuple[str, float, float]]


def speech_of(path: Path) -> Samples:
    """Without the silence at its ends."""
    parts = [np.zeros(0, np.float32)]
    for piece in cut(Source(path).blocks(quiet=True)):
        spoken = np.flatnonzero(piece.speech > VAD_ONSET)
        parts.append(piece[max(spoken[0] - 1, 0) : spoken[-1] + 2].samples)
    return np.concatenate(parts)


def mixed(clips: Sequence[Turn], seed: int) -> Iterator[Mixed]:
    """The halves of a clip get different rooms and company.

    Parakeet standardises its features over a piece, so a voice's frames depend on its neighbours.
    """
    chance = np.random.default_rng(seed)
    turns = []
    for speaker, samples in clips:
        if len(samples) > SAMPLE_RATE:
            middle = round(len(samples) * chance.uniform(0.35, 0.65))
            turns += [Turn(speaker, half) for half in np.split(samples, [middle])]
    waiting = [turns[at] for at in chance.permutation(len(turns))]
    while waiting:
        yield _piece([waiting.pop() for _ in waiting[: chance.choice([1, 1, 2, 3, 5, 6])]], chance)


def _piece(turns: list[Turn], chance: np.random.Generator) -> Mixed:
    parts, times = [np.zeros(SAMPLE_RATE // 4)], []
    for speaker, samples in turns:
        start, samples = sum(map(len, parts)), samples[: LONGEST_PIECE // 5]
        times.append((speaker, start / SAMPLE_RATE, (start + len(samples)) / SAMPLE_RATE))
        level = 0.05 * 10 ** chance.uniform(-0.3, 0.3) / samples.std()
        parts += [level * samples, np.zeros(chance.integers(SAMPLE_RATE // 4))]
    return Mixed(_recorded(np.concatenate(parts), chance), times)


def _recorded(samples: Samples, chance: np.random.Generator) -> Samples:
    """In a room, with noise, and perhaps over the telephone."""
    size = 1 << (len(samples) + SAMPLE_RATE).bit_length()
    spectrum, hertz = np.fft.rfft(samples, size), np.fft.rfftfreq(size, 1 / SAMPLE_RATE)
    if chance.random() < 0.5:
        seconds = np.arange(SAMPLE_RATE) / SAMPLE_RATE
        echo = chance.standard_normal(SAMPLE_RATE) * 1000 ** (-seconds / chance.uniform(0.2, 0.7))
        echo *= 10 ** chance.uniform(-0.6, 0.2) / np.linalg.norm(echo)
        spectrum *= 1 + np.fft.rfft(echo, size)
    noise = np.fft.rfft(chance.standard_normal(size)) / (hertz + 50) ** chance.uniform(0, 1)
    level = np.linalg.norm(spectrum) / np.linalg.norm(noise) * (size / len(samples)) ** 0.5
    spectrum += noise * level / 10 ** (chance.uniform(8, 40) / 20)
    if chance.random() < 0.25:
        spectrum *= np.where((hertz > chance.uniform(50, 300)) & (hertz < 3600), 1, 0.003)
    return np.fft.irfft(spectrum)[: len(samples)].astype(np.float32)
