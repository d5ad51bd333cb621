"""Any recording as a WAV file that is made as it is read, and as a waveform.

A player that is given the original may not know its codec, may seek only roughly in it, or may
choose another track. In this file, a byte's place is its time in the transcript.
"""

import struct
from collections.abc import Generator, Iterator
from pathlib import Path

import numpy as np

from earmark.audio.decode import Audio, as_pcm

HIGHEST_RATE, WAVEFORM_RATE = 32_000, 8_000
SAMPLE_BYTES = 2
# A WAV header cannot count to 4 GB.
MOST_SAMPLES = 2_000_000_000


class Wave:
    def __init__(self, path: Path, seconds: float | None) -> None:
        with Audio(path) as audio:
            seconds = seconds or audio.expected_seconds or 1
            self._rate = rate = min(audio.rate, HIGHEST_RATE, int(MOST_SAMPLES / seconds))
        self._path, data = path, round(seconds * rate) * SAMPLE_BYTES
        self._header = struct.pack(
            "<4sI8sIHHIIHH4sI",
            *(b"RIFF", 36 + data, b"WAVEfmt ", 16, 1, 1, rate, rate * SAMPLE_BYTES),
            *(SAMPLE_BYTES, 8 * SAMPLE_BYTES, b"data", data),
        )
        self.size = len(self._header) + data

    def between(self, first: int, last: int) -> Generator[bytes, None, None]:
        """The bytes from `first` up to `last`."""
        parts = self._from(first)
        while first < last:
            # The header's length is a promise, so silence makes up for any lack.
            part = next(parts, bytes(self._rate))[: last - first]
            first += len(part)
            yield part

    def _from(self, first: int) -> Iterator[bytes]:
        yield self._header[first:]
        sample, skipped = divmod(max(first - len(self._header), 0), SAMPLE_BYTES)
        with Audio(self._path) as audio:
            for block in filter(len, audio.blocks(self._rate, sample / self._rate, quiet=True)):
                yield as_pcm(block)[skipped:]
                skipped = 0


def peaks(path: Path, start: float, end: float, count: int) -> list[float]:
    """The highest level in each of `count` equal parts."""
    with Audio(path) as audio:
        (samples,) = audio.stretches([(start, end)], WAVEFORM_RATE)
    size = max(round((end - start) * WAVEFORM_RATE), count, len(samples))
    levels = np.pad(np.abs(samples), (0, size - len(samples)))
    highest = np.maximum.reduceat(levels, np.arange(count) * size // count)
    return [float(f"{level:.3g}") for level in highest]
