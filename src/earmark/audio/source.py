"""The samples of one recording, decoded once for all the stages that need them."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from earmark.audio.decode import Audio
from earmark.audio.pieces import Piece
from earmark.audio.vad import FRAME
from earmark.core.arrays import Samples
from earmark.core.errors import InputError
from earmark.core.sample import SAMPLE_RATE

LEVEL_SAMPLES = 320
Spans = Iterable[tuple[float, float]]


class Source:
    """A file. Any other stream of samples differs from it in `blocks`."""

    def __init__(self, path: Path) -> None:
        self.path, self.seconds = path, 0.0
        self.damage: str | None = None
        self._kept: deque[Piece] = deque()
        self._levels: list[tuple[int, Samples]] = []

    def expected_seconds(self) -> float | None:
        with suppress(InputError), Audio(self.path) as audio:
            return audio.expected_seconds
        return None

    def blocks(self, quiet: bool = False) -> Iterator[Samples]:
        """All of it. `seconds` follows what has been read."""
        with Audio(self.path, self._note_levels) as audio:
            for block in audio.blocks(quiet=quiet):
                self.seconds = audio.seconds_read
                yield block
            self.damage = audio.damage

    def stretches(self, spans: Spans) -> Iterator[Samples]:
        """Only these parts, in order of their starts."""
        with Audio(self.path, self._note_levels) as audio:
            yield from audio.stretches(list(spans))

    def keep(self, piece: Piece) -> None:
        self._kept.append(piece)

    def kept_stretches(self, spans: Spans) -> Iterator[Samples]:
        """From the pieces that were kept, with silence between them. Earlier ones are let go."""
        for start, end in spans:
            while self._kept and self._kept[0].end < start:
                self._kept.popleft()
            first, last = round(start * SAMPLE_RATE), round(end * SAMPLE_RATE)
            frames = np.zeros((last // FRAME - first // FRAME + 1, FRAME), np.float32)
            for piece in self._kept:
                rows = piece.places - first // FRAME
                inside = (rows >= 0) & (rows < len(frames))
                frames[rows[inside]] = piece.frames[inside]
            yield frames.ravel()[first % FRAME :][: last - first]

    def balance(self, spans: NDArray[np.float64]) -> NDArray[np.float64] | None:
        """How many decibels louder each span was on the left, if what was read is in stereo."""
        edges = (spans * SAMPLE_RATE / LEVEL_SAMPLES).astype(int)
        levels = np.zeros((edges.max() + 2, 2), np.float32)
        for first, own in self._levels:
            levels[first : first + len(own)] = own[: max(len(levels) - first, 0)]
        if not levels.any():
            return None
        left, right = np.array([levels[first : last + 1].sum(0) for first, last in edges]).T + 1e-9
        decibels: NDArray[np.float64] = 10 * np.log10(left / right)
        return decibels

    def _note_levels(self, time: float, channels: Samples) -> None:
        if len(channels) == 2:
            frames = channels[:, : channels.shape[1] // LEVEL_SAMPLES * LEVEL_SAMPLES]
            own = np.square(frames).reshape(2, -1, LEVEL_SAMPLES).sum(2).T
            self._levels.append((max(round(time * SAMPLE_RATE / LEVEL_SAMPLES), 0), own))
