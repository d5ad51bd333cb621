"""Where a range of words lies once a segment has been rewritten."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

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
            sides = (["".join(terms(word.text)) for word in s] for s in (self.old, self.new))
            edits = [
                (
                    self.first + edit.src_start,
                    self.first + edit.src_end,
                    (edit.dest_end - edit.dest_start) - (edit.src_end - edit.src_start),
                )
                for edit in Levenshtein.opcodes(*sides)
                if edit.tag != "equal"
            ]
        for start, end, gained in reversed(edits):
            if first == last == start == end:
                last += gained
            else:
                first = first + gained if first >= end else min(first, start)
                last = last if last <= start else max(last, end) + gained
        return first, last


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
