"""Where the pipeline's samples come from."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from earmark.audio.decode import Audio
from earmark.audio.sides import gain_between, without_bleed
from earmark.core.arrays import Samples
from earmark.core.errors import InputError

# A stereo file is probed in so many places, for this long in each.
PROBES, PROBE_SECONDS = 24, 4


class Source:
    """A file. Any other stream of samples differs from it in `blocks`."""

    def __init__(self, path: Path) -> None:
        self.path, self.seconds = path, 0.0
        self.damage: str | None = None

    def expected_seconds(self) -> float | None:
        with suppress(InputError), Audio(self.path) as audio:
            return audio.expected_seconds
        return None

    def blocks(self, quiet: bool = False) -> Iterator[Samples]:
        """All of it, in mono. `seconds` follows what has been read."""
        return (mixed for mixed, _ in self._decoded(quiet))

    def sides(self) -> list["Source"]:
        """Its two sides if each has its own speakers, and otherwise itself."""
        with suppress(InputError):
            if (gain := gain_between(self._probes())) is not None:
                return [_Side(self.path, side, gain) for side in (0, 1)]
        return [self]

    def _decoded(self, quiet: bool) -> Iterator[tuple[Samples, Samples]]:
        """Each block, mixed and as its channels."""
        seen: list[Samples] = []
        with Audio(self.path, lambda _, channels: seen.append(channels)) as audio:
            for block in audio.blocks(quiet=quiet):
                self.seconds = audio.seconds_read
                yield block, seen.pop()
            self.damage = audio.damage

    def _probes(self) -> list[Samples]:
        seen: list[Samples] = []
        with Audio(self.path, lambda _, channels: seen.append(channels)) as audio:
            seconds = (audio.expected_seconds or 0) if audio.channels == 2 else 0
            starts = np.arange(0, seconds, max(seconds / PROBES, PROBE_SECONDS)).tolist()
            for start in starts:
                list(audio.stretches([(start, start + PROBE_SECONDS)]))
        return [channels for channels in seen if len(channels) == 2]


class _Side(Source):
    def __init__(self, path: Path, side: int, gain: float) -> None:
        super().__init__(path)
        self._side, self._gain = side, gain

    def blocks(self, quiet: bool = False) -> Iterator[Samples]:
        for mixed, channels in self._decoded(quiet or bool(self._side)):
            if len(channels) == 2:
                yield without_bleed(channels, self._side, self._gain)
            else:  # Files that were joined may change their number of channels.
                yield np.zeros_like(mixed) if self._side else mixed
