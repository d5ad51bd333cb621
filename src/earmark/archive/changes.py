"""Where a range of words lies once a segment has been rewritten."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein

from earmark.core.transcript import Frame, Word, WordRange, overlap
from earmark.incidents.taxonomy import CONFIRMED
from earmark.text.terms import terms


class Change(NamedTuple):
    """The words from number `first` on were `old`, and are now `new`."""

    first: int
    old: tuple[Word, ...]
    new: tuple[Word, ...]

    @property
    def lost(self) -> WordRange:
        return self.first, self.first + len(self.old)

    @property
    def gained(self) -> int:
        return len(self.new) - len(self.old)

    def moved(self, words: WordRange) -> WordRange:
        """A range whose words are all deleted is empty, until some are put back there."""
        first, last = words
        edits = [(*self.lost, self.gained)]
        if any(self.lost[0] < border < self.lost[1] for border in words):
            edits = [
                (
                    self.first + edit.src_start,
                    self.first + edit.src_end,
                    (edit.dest_end - edit.dest_start) - (edit.src_end - edit.src_start),
                )
                for edit in Levenshtein.opcodes(_spellings(self.old), _spellings(self.new))
                if edit.tag != "equal"
            ]
        for start, end, gained in reversed(edits):
            if first == last == start == end:
                last += gained
            else:
                first = first + gained if first >= end else min(first, start)
                last = last if last <= start else max(last, end) + gained
        return first, last


def _spellings(words: Sequence[Word]) -> list[str]:
    return ["".join(terms(word.text)) for word in words]


def differences(old: tuple[Word, ...], new: tuple[Word, ...]) -> list[Change]:
    """Case and punctuation make none."""
    return [
        Change(own.dest_start, old[own.src_start : own.src_end], new[own.dest_start : own.dest_end])
        for own in Levenshtein.opcodes(_spellings(old), _spellings(new))
        if own.tag != "equal"
    ]


def surviving(old: Sequence[Word], new: Sequence[Word]) -> float:
    """The share of the old words that are among the new, in their order."""
    return LCSseq.similarity(_spellings(old), _spellings(new)) / max(len(old), 1)


def moved_range(words: WordRange, changes: Iterable[Change]) -> WordRange:
    """The changes are in the order of the transcript."""
    for change in changes:
        if change.first > words[1]:
            break
        words = change.moved(words)
    return words


def moved(frame: Frame, changes: Iterable[Change]) -> Frame:
    """Each change counts words as the one before it left them."""
    for change in changes:
        # A correction may give a place to a frame that had none, anywhere in its evidence.
        words, place = frame.word_range, frame.place_range
        is_reworded = change.old != change.new and overlap(words, change.lost)
        if is_reworded and not place and frame.verdict == CONFIRMED:
            place = words
        frame = replace(
            frame,
            word_range=words and change.moved(words),
            place_range=place and change.moved(place),
        )
    return frame
