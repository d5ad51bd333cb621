"""Giving each word its speaker, and splitting segments where the speaker changes."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from earmark.audio.source import Source
from earmark.core import progress
from earmark.core.arrays import Floats
from earmark.core.errors import InputError
from earmark.core.transcript import UNNAMED, Segment, Transcript
from earmark.core.viterbi import steadiest_path
from earmark.speakers import clustering
from earmark.speakers.clustering import Labels
from earmark.speakers.embeddings import PAUSE, WINDOW, Embeddings, Times, embed, windows_of
from earmark.speakers.voice_encoder import unit
from earmark.text.sentences import ends_sentence

WINDOWS_TOGETHER, SHORTEST_CLUSTERED = 3, 1.0
# In cosine times seconds: what a change of speaker costs within a phrase, and what is left of that
# at a pause and at the end of a sentence.
CHANGE_COST, AT_PAUSE, AT_SENTENCE_END = 0.1, 0.4, 0.3
# Each channel has its own speaker if nearly all words are this many decibels louder on one side.
APART_DECIBELS, APART_SHARE, LEAST_SIDE_SHARE = 8, 0.8, 0.02
_NOTE = re.compile(r"(?:\[[^\]]*\]|\([^)]*\)|[^\w\[(])*")  # such as [Music]


class Labelled(NamedTuple):
    transcript: Transcript
    voices: dict[str, Floats]


def as_count(speakers: bool | int) -> int | None:
    """`True` leaves the number open."""
    if not isinstance(speakers, int) or speakers < 0:
        raise InputError(f"{speakers!r} is not a number of speakers. Give True, or 1 or more.")
    return None if isinstance(speakers, bool) else speakers


def embedded(source: Source, transcript: Transcript) -> list[Embeddings]:
    """For a transcript whose audio has not been read yet."""
    windows = sorted(windows_of(own for _, own in _spoken(transcript, source)))
    with progress.task("Telling speakers apart", len(windows)) as advance:
        found = []
        for part in embed(windows, source.stretches):
            found.append(part)
            advance(len(part.windows))
    return found


def diarise(
    source: Source, transcript: Transcript, parts: list[Embeddings], count: int | None = None
) -> Labelled:
    """Segments that have a speaker keep them, and lend that name to others in their voice."""
    if not parts or not (spoken := dict(_spoken(transcript, source))):
        return Labelled(transcript, {})
    speech = Transcript(tuple(spoken.values()))
    embeddings = Embeddings(*map(np.concatenate, zip(*parts, strict=True)))
    times = np.array([(word.start or 0, word.end or 0) for word in speech.words])
    names = [segment.speaker for segment in speech.segments for _ in segment.words]
    if not all(names):
        labels = _speakers_of_words(
            embeddings, times, source.balance(times), speech, count
        ).tolist()
        names = _named(labels, names)
    remaining = iter(names)
    segments = (
        part
        for at, segment in enumerate(transcript.segments)
        for part in (split_by_speaker(segment, remaining) if at in spoken else [segment])
    )
    sums: dict[str, Floats] = {}
    for name, vector in zip(names, _around_words(embeddings, times), strict=True):
        sums[str(name)] = sums.get(str(name), 0) + vector
    voices = {name: unit(total) for name, total in sums.items()}
    return Labelled(replace(transcript, segments=tuple(segments)), voices)


def _is_guessed(segment: Segment) -> bool:
    """Whether its words only share out its time, as a subtitle's do."""
    return segment.words == Segment.spread(segment.text, segment.start, segment.end).words


def _spoken(transcript: Transcript, source: Source) -> Iterator[tuple[int, Segment]]:
    """The segments that have speech to compare. A cue may stay on screen well into the next."""
    segments, last = (
        transcript.segments,
        transcript.duration or source.expected_seconds() or math.inf,
    )
    starts = [segment.start or 0 for segment in segments[1:]] + [last]
    for at, (own, coming) in enumerate(zip(segments, starts, strict=False)):
        if own.start is None or own.end is None or not own.words or _NOTE.fullmatch(own.text):
            continue
        end = min(own.end, last, coming if coming > own.start else last)
        if own.start < end < own.end and _is_guessed(own):
            yield at, replace(Segment.spread(own.text, own.start, end), speaker=own.speaker)
        elif own.start < end:
            yield at, own


def _named(labels: list[int], given: list[str | None]) -> list[str | None]:
    pairs = Counter((label, name) for label, name in zip(labels, given, strict=True) if name)
    names = dict(pair for pair, _ in pairs.most_common()[::-1])
    taken = set(given)
    free = (name for number in itertools.count(1) if (name := f"{UNNAMED} {number}") not in taken)
    names |= {label: next(free) for label in dict.fromkeys(labels) if label not in names}
    return [name or names[label] for label, name in zip(labels, given, strict=True)]


def _around_words(embeddings: Embeddings, times: Times) -> Iterator[Floats]:
    """For each word, the windows that cover it, those centred on it most, times its length."""
    starts, ends = np.ascontiguousarray(embeddings.windows.T)
    for start, end in map(np.ndarray.tolist, times):
        middle = (start + end) / 2
        near = slice(*starts.searchsorted([middle - WINDOW - 0.3, middle + 0.3]))
        depth = np.minimum(middle - starts[near], ends[near] - middle).clip(0.001)
        yield unit(depth.astype(np.float32) @ embeddings.vectors[near]) * min(
            max(end - start, 0.05), 1
        )


def _chunks(embeddings: Embeddings) -> tuple[Floats, Floats]:
    """Vectors of a few seconds of one phrase each, and those seconds."""
    borders = [0, *(np.flatnonzero(np.diff(embeddings.phrases)) + 1), len(embeddings.phrases)]
    groups = [
        group
        for first, last in pairwise(borders)
        for group in np.array_split(np.arange(first, last), -(-(last - first) // WINDOWS_TOGETHER))
    ]
    vectors = unit(np.array([embeddings.vectors[group].sum(0) for group in groups]))
    seconds = np.array([np.ptp(embeddings.windows[group]) for group in groups], np.float32)
    is_long = seconds >= min(SHORTEST_CLUSTERED, float(np.median(seconds)))
    return vectors[is_long], seconds[is_long] + 0.01


def _by_channel(balance: Times | None) -> Times | None:
    if balance is None:
        return None
    sides = [np.mean(sign * balance > APART_DECIBELS) for sign in (1, -1)]
    if sum(sides) < APART_SHARE or min(sides) < LEAST_SIDE_SHARE:
        return None
    return np.outer((balance / APART_DECIBELS).clip(-1, 1), [CHANGE_COST, -CHANGE_COST])


def _change_costs(transcript: Transcript) -> Iterator[float]:
    """Before each word."""
    reached = 0.0
    for segment in transcript.segments:
        is_guessed = _is_guessed(segment)
        for before, word in pairwise([None, *segment.words]):
            assert word
            cost = CHANGE_COST * (AT_PAUSE if (word.start or 0) - reached >= PAUSE else 1)
            if not before or ends_sentence(before.text):
                yield cost * AT_SENTENCE_END
            else:
                yield math.inf if is_guessed else cost
            reached = word.end or 0


def _speakers_of_words(
    embeddings: Embeddings,
    times: Times,
    balance: Times | None,
    transcript: Transcript,
    count: int | None,
) -> Labels:
    costs = np.fromiter(_change_costs(transcript), float)
    if count in (None, 2) and (fits := _by_channel(balance)) is not None:
        return steadiest_path(fits, costs)
    voices = clustering.voices(*_chunks(embeddings), count)
    return steadiest_path(
        np.array([voices @ vector for vector in _around_words(embeddings, times)]), costs
    )


def split_by_speaker(segment: Segment, speakers: Iterator[str | None]) -> Iterator[Segment]:
    pairs = zip(segment.words, speakers, strict=False)
    turns = [(name, [word for word, _ in run]) for name, run in groupby(pairs, lambda p: p[1])]
    # A translation or an original cannot be shared out, so its segment stays whole.
    if len(turns) == 1 or segment.translation or segment.original:
        yield replace(segment, speaker=max(turns, key=lambda turn: len(turn[1]))[0])
    else:
        yield from (replace(Segment.of(own, segment.language), speaker=name) for name, own in turns)
