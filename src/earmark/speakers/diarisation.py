"""Giving each word its speaker, and splitting segments where the speaker changes."""

import itertools
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from earmark.core.arrays import Floats
from earmark.core.errors import InputError
from earmark.core.transcript import UNNAMED, Segment, Transcript
from earmark.core.viterbi import steadiest_path
from earmark.speakers import clustering
from earmark.speakers.clustering import Labels
from earmark.speakers.embeddings import STEP_SECONDS, Track, unit
from earmark.text.sentences import ends_sentence, split_at

# In seconds. Voices are compared in runs of words that cross no pause or end of a sentence.
PAUSE, SHORTEST_RUN, LONGEST_RUN = 0.25, 0.9, 3.0
# In cosine times seconds: what a change of speaker costs within a phrase, and what is left of that
# at a pause and at the end of a sentence.
CHANGE_COST, AT_PAUSE, AT_SENTENCE_END = 0.15, 0.4, 0.2
ROUNDS = 2
_NOTE = re.compile(r"(?:\[[^\]]*\]|\([^)]*\)|[^\w\[(])*")  # such as [Music]


class Labelled(NamedTuple):
    transcript: Transcript
    voices: dict[str, Floats]


def as_count(speakers: bool | int) -> int | None:
    """`True` leaves the number open."""
    if not isinstance(speakers, int) or speakers < 0:
        raise InputError(f"{speakers!r} is not a number of speakers. Give True, or 1 or more.")
    return None if isinstance(speakers, bool) else speakers


def diarise(
    transcript: Transcript,
    tracks: Sequence[Track],
    sides: Mapping[tuple[float | None, float | None], int],
    count: int | None = None,
) -> Labelled:
    """Segments that have a speaker keep them, and lend that name to others in their voice.

    With two tracks, `sides` says which the segment with these times is on, if that is known.
    """
    spoken = dict(_spoken(transcript, max(track.times.max(initial=0) for track in tracks)))
    if not spoken:
        return Labelled(transcript, {})
    speech = Transcript(tuple(spoken.values()))
    on = [sides.get((s.start, s.end), _likeliest_side(s, tracks)) for s in speech.segments]
    vectors = np.concatenate(
        [_of_words(s, tracks[at]) for s, at in zip(speech.segments, on, strict=True)]
    )
    names = [segment.speaker for segment in speech.segments for _ in segment.words]
    if not all(names):
        names = _named(_speakers_of_words(speech, on, vectors, count).tolist(), names)
    remaining = iter(names)
    segments = (
        part
        for at, segment in enumerate(transcript.segments)
        for part in (split_by_speaker(segment, remaining) if at in spoken else [segment])
    )
    labels = np.array(names)
    voices = {str(name): unit(vectors[labels == name].sum(0)) for name in dict.fromkeys(names)}
    return Labelled(replace(transcript, segments=tuple(segments)), voices)


def _is_guessed(segment: Segment) -> bool:
    """Whether its words only share out its time, as a subtitle's do."""
    return segment.words == Segment.spread(segment.text, segment.start, segment.end).words


def _spoken(transcript: Transcript, last: float) -> Iterator[tuple[int, Segment]]:
    """The segments that have speech to compare. A cue may stay on screen well into the next."""
    segments, last = transcript.segments, last and last + 1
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


def _likeliest_side(segment: Segment, tracks: Sequence[Track]) -> int:
    """The one with most speech inside the segment, and least just around it."""
    start, end = segment.start or 0, segment.end or 0
    edges = [track.times.searchsorted([start - 0.5, start, end, end + 0.5]) for track in tracks]
    return int((np.diff(edges) @ [-0.5, 1, -0.5]).argmax())


def _of_words(segment: Segment, track: Track) -> Floats:
    """The sum of the track's steps in each word, each as far as it lies inside."""
    starts, ends = np.array([(word.start or 0, word.end or 0) for word in segment.words]).T
    near = slice(*track.times.searchsorted([starts.min() - 1, ends.max() + 1]))
    first = track.times[near] - STEP_SECONDS / 2
    inside = np.minimum(ends[:, None], first + STEP_SECONDS) - np.maximum(starts[:, None], first)
    return np.asarray(inside.clip(0) @ track.vectors[near].astype(np.float32), np.float32)


def _speakers_of_words(
    speech: Transcript, sides: list[int], vectors: Floats, count: int | None
) -> Labels:
    """Nobody is on both sides. If there is one speaker to a side, the voices need no comparing."""
    side_of_word = np.repeat(sides, [len(segment.words) for segment in speech.segments])
    labels = np.zeros(len(vectors), np.intp)
    if count == 1 or count == len(set(sides)) == 2:
        return labels if count == 1 else side_of_word
    # The busier side takes whatever speakers the other leaves.
    used = sorted(set(sides), key=lambda side: (side_of_word == side).sum())
    for side in used:
        own = Transcript(
            tuple(s for s, at in zip(speech.segments, sides, strict=True) if at == side)
        )
        taken = len(set(labels[labels > 0].tolist()))
        wanted = max(count - taken, 1) if count and side == used[-1] else None
        mine = side_of_word == side
        labels[mine] = _by_voice(own, vectors[mine], wanted) + labels.max() + 1
    return labels


def _by_voice(speech: Transcript, vectors: Floats, count: int | None) -> Labels:
    seconds = np.array([(w.end or 0) - (w.start or 0) for w in speech.words], np.float32) + 0.01
    costs = np.fromiter(_change_costs(speech), float)

    def is_border(held: list[int], at: int) -> bool:
        return bool(costs[at] < CHANGE_COST or seconds[held].sum() >= LONGEST_RUN)

    firsts = [run[0] for run in split_at(range(len(vectors)), is_border)]
    sums, lengths = np.add.reduceat(vectors, firsts), np.add.reduceat(seconds, firsts)
    is_long = lengths >= min(SHORTEST_RUN, lengths.max())
    voices = clustering.voices(unit(sums[is_long]), lengths[is_long], count)
    # So that a second of a usual run has length 1.
    vectors = vectors / (np.median(np.linalg.norm(sums, axis=1)[is_long] / lengths[is_long]) + 1e-9)
    for _ in range(ROUNDS):
        labels = steadiest_path(vectors @ voices.T, costs)
        voices = unit(np.array([vectors[labels == own].sum(0) for own in np.unique(labels)]))
    return labels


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


def split_by_speaker(segment: Segment, speakers: Iterator[str | None]) -> Iterator[Segment]:
    pairs = zip(segment.words, speakers, strict=False)
    turns = [(name, [word for word, _ in run]) for name, run in groupby(pairs, lambda p: p[1])]
    # A translation or an original cannot be shared out, so its segment stays whole.
    if len(turns) == 1 or segment.translation or segment.original:
        yield replace(segment, speaker=max(turns, key=lambda turn: len(turn[1]))[0])
    else:
        yield from (replace(Segment.of(own, segment.language), speaker=name) for name, own in turns)
