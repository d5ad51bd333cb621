"""Giving each word its speaker, and splitting segments where the speaker changes."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.errors import InputError
from earmark.models.runtime import Floats
from earmark.speakers import clustering
from earmark.speakers.clustering import Labels
from earmark.speakers.listening import PAUSE, WINDOW, Hearing, Times, listen
from earmark.speakers.voices import unit
from earmark.transcript import UNNAMED, Segment, Transcript

WINDOWS_TOGETHER, SHORTEST_CLUSTERED = 3, 1.0
# In cosine times seconds: what a change of speaker costs within a phrase, and what is left of that
# at a pause and at the end of a sentence.
CHANGE_COST, AT_PAUSE, AT_SENTENCE_END = 0.1, 0.4, 0.3
# Each channel has its own speaker if nearly all words are this many decibels louder on one side.
APART_DECIBELS, APART_SHARE, LEAST_SIDE_SHARE = 8, 0.8, 0.02


class Labelled(NamedTuple):
    transcript: Transcript
    voices: dict[str, Floats]


def as_count(speakers: bool | int) -> int | None:
    """`True` leaves the number open."""
    if not isinstance(speakers, int) or speakers < 0:
        raise InputError(f"{speakers!r} is not a number of speakers. Give True, or 1 or more.")
    return None if isinstance(speakers, bool) else speakers


def label(path: Path, transcript: Transcript, count: int | None = None) -> Labelled:
    """A transcript that has speakers keeps them."""
    if not transcript.words or any(word.start is None for word in transcript.words):
        return Labelled(transcript, {})
    heard = listen(path, transcript)
    around = _around_words(heard)
    if not any(segment.speaker for segment in transcript.segments):
        labels = speakers_of_words(heard, around, transcript, count).tolist()
        names = {own: f"{UNNAMED} {n}" for n, own in enumerate(dict.fromkeys(labels), 1)}
        transcript = replace(
            transcript, segments=tuple(_split(transcript, [names[n] for n in labels]))
        )
    spoken = np.array([s.speaker or "" for s in transcript.segments for _ in s.words])
    voices = {str(name): unit(around[spoken == name].sum(0)) for name in np.unique(spoken) if name}
    return Labelled(transcript, voices)


def _around_words(heard: Hearing) -> Floats:
    """For each word, the windows that cover it, those centred on it most, times its length."""
    around = np.zeros((len(heard.words), heard.vectors.shape[1]), np.float32)
    starts, ends = heard.windows.T
    for row, (start, end) in zip(around, heard.words, strict=True):
        middle = (start + end) / 2
        near = slice(*starts.searchsorted([middle - WINDOW - 0.3, middle + 0.3]))
        depth = np.minimum(middle - starts[near], ends[near] - middle).clip(0.001)
        row[:] = unit(depth.astype(np.float32) @ heard.vectors[near]) * np.clip(
            end - start, 0.05, 1
        )
    return around


def _chunks(heard: Hearing) -> tuple[Floats, Floats]:
    """Vectors of a few seconds of one phrase each, and those seconds."""
    borders = [0, *(np.flatnonzero(np.diff(heard.phrases)) + 1), len(heard.phrases)]
    groups = [
        group
        for first, last in pairwise(borders)
        for group in np.array_split(np.arange(first, last), -(-(last - first) // WINDOWS_TOGETHER))
    ]
    vectors = unit(np.array([heard.vectors[group].sum(0) for group in groups]))
    seconds = np.array([np.ptp(heard.windows[group]) for group in groups], np.float32)
    is_long = seconds >= min(SHORTEST_CLUSTERED, np.median(seconds))
    return vectors[is_long], seconds[is_long] + 0.01


def _by_channel(balance: Times | None) -> Times | None:
    if balance is None:
        return None
    sides = [np.mean(sign * balance > APART_DECIBELS) for sign in (1, -1)]
    if sum(sides) < APART_SHARE or min(sides) < LEAST_SIDE_SHARE:
        return None
    return np.outer((balance / APART_DECIBELS).clip(-1, 1), [CHANGE_COST, -CHANGE_COST])


def speakers_of_words(
    heard: Hearing, around: Floats, transcript: Transcript, count: int | None
) -> Labels:
    costs = np.full(len(around), CHANGE_COST)
    costs[1:][heard.words[1:, 0] - heard.words[:-1, 1] >= PAUSE] *= AT_PAUSE
    firsts = np.cumsum([len(segment.words) for segment in transcript.segments])
    costs[np.unique(firsts[firsts < len(costs)])] *= AT_SENTENCE_END
    if count in (None, 2) and (fits := _by_channel(heard.balance)) is not None:
        return _steadiest(fits, costs)
    return _steadiest(around @ clustering.voices(*_chunks(heard), count).T, costs)


def _steadiest(fits: Times | Floats, costs: Times) -> Labels:
    """The best path by Viterbi's algorithm, where a change before each word has its own cost."""
    totals, stays = np.zeros(fits.shape[1]), np.zeros(fits.shape, bool)
    leaders, path = np.zeros((2, len(fits)), np.intp)
    for at, (fit, cost) in enumerate(zip(fits, costs, strict=True)):
        leaders[at], changed = totals.argmax(), totals.max() - cost
        stays[at], totals = totals >= changed, np.maximum(totals, changed) + fit
    own = totals.argmax()
    for at in reversed(range(len(fits))):
        path[at], own = own, own if stays[at, own] else leaders[at]
    return np.asarray(path)


def _split(transcript: Transcript, speakers: list[str]) -> Iterator[Segment]:
    remaining = iter(speakers)
    for segment in transcript.segments:
        pairs = zip(segment.words, remaining, strict=False)
        turns = [(name, [word for word, _ in run]) for name, run in groupby(pairs, lambda p: p[1])]
        # A translation cannot be shared out, so its segment stays whole.
        if len(turns) > 1 and not segment.translation:
            yield from (
                replace(Segment.of(own, segment.language), speaker=name) for name, own in turns
            )
        else:
            yield replace(
                segment, speaker=max(turns, key=lambda t: len(t[1]))[0] if turns else None
            )
