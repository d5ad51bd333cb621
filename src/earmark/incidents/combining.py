"""One list of frames from several recognisers' transcripts of a recording."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from earmark.core.transcript import Frame, Transcript
from earmark.incidents.taxonomy import LEAST_CONFIDENCE
from earmark.places.atlas import key_of
from earmark.text.excerpt import Excerpt


def site_of(frame: Frame) -> object:
    """What frames of one place share, however they spell it."""
    return frame.coordinates or key_of(frame.place or "")


class _Heard(NamedTuple):
    """A frame, and when its place was said."""

    frame: Frame
    start: float | None = None
    end: float | None = None

    def says_all_of(self, other: "_Heard") -> bool:
        mine, its = self.frame, other.frame
        if not _overlap(mine, its):
            return False
        if site_of(mine) == site_of(its):
            return True
        if not its.place:
            return mine.confidence >= min(its.confidence, LEAST_CONFIDENCE)
        # Two recognisers seldom spell a rare name alike, but they hear it at the same moment.
        return not its.coordinates and (self._spans(other) or other._spans(self))

    def _spans(self, other: "_Heard") -> bool:
        if self.start is None or self.end is None or other.start is None or other.end is None:
            return False
        return self.start < (other.start + other.end) / 2 < self.end


def combined(versions: Sequence[tuple[Transcript, list[Frame]]]) -> list[Frame]:
    """The union. Of frames for one report, the best placed stays, with the highest confidence."""
    if len(versions) == 1:
        return versions[0][1]
    heard = [
        _Heard(frame, *excerpt.times(*frame.place_range)) if frame.place_range else _Heard(frame)
        for transcript, frames in versions
        for excerpt in [Excerpt(transcript)]
        for frame in frames
    ]
    heard.sort(key=lambda h: (not h.frame.coordinates, not h.frame.place, -h.frame.confidence))
    kept: dict[object, list[_Heard]] = defaultdict(list)
    for own in heard:
        alike = kept[own.frame.type, own.frame.status]
        for at, other in enumerate(alike):
            if other.says_all_of(own):
                # A frame with no place is no evidence for the other's place.
                if own.frame.place and own.frame.confidence > other.frame.confidence:
                    surer = replace(other.frame, confidence=own.frame.confidence)
                    alike[at] = other._replace(frame=surer)
                break
        else:
            alike.append(own)
    return [own.frame for alike in kept.values() for own in alike]


def _overlap(one: Frame, other: Frame) -> bool:
    return (one.start or 0) <= (other.end or np.inf) and (other.start or 0) <= (one.end or np.inf)
