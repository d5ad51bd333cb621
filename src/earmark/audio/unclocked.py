"""The times of frames in MP3 and raw AAC files, which carry no clock.

FFmpeg counts the frames that it finds, so all that follows damage would come early. Here the
frames' headers are walked, which also shows the bytes between them and is quick enough for a seek.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import BinaryIO, NamedTuple

from earmark.audio.containers import CHUNK_BYTES, Version, read_at

FORMATS = ("mp3", "aac")
# Random bytes often look like one header, but not like several in a row.
IN_A_ROW, LONGEST_FRAME, RUN_BYTES = 3, 8192, 1 << 16
_SYNC = re.compile(rb"\xff(?=[\xe2-\xff][\x00-\xef])")
_AAC_RATES = (96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000)
# By whether it is MPEG-1, and by layer.
_KILOBITS = {
    (True, 1): (32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448),
    (True, 2): (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (True, 3): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    (False, 1): (32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256),
    (False, 2): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}


class Run(NamedTuple):
    """Frames of one length in time, with nothing between them."""

    first: int
    last: int
    frames: int
    frame_seconds: float
    lost_bytes: int  # just before it
    start: float = 0

    @property
    def seconds(self) -> float:
        return self.frames * self.frame_seconds


class Survey(NamedTuple):
    runs: list[Run]
    seconds: float
    promised: float | None
    breaks_off: bool


@lru_cache(4096)
def _header(head: bytes) -> tuple[int, float] | None:
    """The bytes and seconds of a frame that begins so. AAC gives its size further on."""
    if len(head) < 3 or not _SYNC.match(head):
        return None
    version, layer = head[1] >> 3 & 3, 4 - (head[1] >> 1 & 3)
    if layer == 4:
        index = head[2] >> 2 & 15
        return (0, 1024 / _AAC_RATES[index]) if version > 1 and index < len(_AAC_RATES) else None
    bits, index, padding = head[2] >> 4, head[2] >> 2 & 3, head[2] >> 1 & 1
    if version == 1 or bits in (0, 15) or index == 3:
        return None
    is_first = version == 3
    rate = (44100, 48000, 32000)[index] >> (2, 0, 1, 0)[version]
    samples, slot = (384, 4) if layer == 1 else (1152 if is_first or layer == 2 else 576, 1)
    kilobits = _KILOBITS[is_first, layer if is_first else min(layer, 2)][bits - 1]
    return (samples * kilobits * 125 // (rate * slot) + padding) * slot, samples / rate


def frame_seconds(frame: bytes) -> float | None:
    header = _header(frame[:3])
    return header[1] if header else None


def _frame_ends(data: bytes, at: int, most: int) -> tuple[list[int], float]:
    """Where the whole frames from `at` on end while they last equally long, and how long."""
    ends: list[int] = []
    if not (first := _SYNC.match(data, at) and _header(data[at : at + 3])):
        return ends, 0
    seconds, limit = first[1], len(data)
    for _ in range(most):
        header = _header(data[at : at + 3])
        if not header or header[1] != seconds:
            break
        size = header[0] or int.from_bytes(data[at + 3 : at + 6]) >> 5 & 0x1FFF
        at += size
        if size < 7 or at > limit:
            break
        ends.append(at)
    return ends, seconds


def _tag_bytes(data: bytes) -> int:
    """Tags stand between files that were joined, and are no lost sound."""
    if re.match(rb"ID3[\x02-\x04]\x00", data):
        return 10 + sum((byte & 127) << 7 * n for n, byte in enumerate(data[9:5:-1]))
    if data.startswith(b"APETAGEX"):
        return 32 + int.from_bytes(data[12:16], "little")
    return 128 * data.startswith(b"TAG")


def _runs(file: BinaryIO) -> Iterator[Run]:
    at, lost, in_step = 0, 0, 0.0
    while data := read_at(file, at, RUN_BYTES):
        ends, seconds = _frame_ends(data, 0, RUN_BYTES)
        if len(ends) >= IN_A_ROW or (ends and seconds == in_step):
            yield Run(at, at + ends[-1], len(ends), seconds, lost)
            at, lost, in_step = at + ends[-1], 0, seconds
        elif tag := _tag_bytes(data):
            at += tag
        else:
            found = (sync.start() for sync in _SYNC.finditer(data, 1))
            skipped = next(
                (n for n in found if len(_frame_ends(data, n, IN_A_ROW)[0]) == IN_A_ROW),
                len(data) - IN_A_ROW * LONGEST_FRAME * (len(data) == RUN_BYTES),
            )
            at, lost, in_step = at + skipped, lost + skipped, 0


@lru_cache(16)
def survey(version: Version) -> Survey:
    with version.path.open("rb", CHUNK_BYTES) as file:
        if not (runs := list(_runs(file))):
            return Survey([], 0, None, False)
        first = runs[0]._replace(lost_bytes=0)
        head = read_at(file, first.first, LONGEST_FRAME)
        after = runs[-1].last + _tag_bytes(read_at(file, runs[-1].last, 16))
    left_over = version.size - after
    # An encoder's first frame has no sound, but may say how many frames and bytes there are.
    promised, promised_bytes = None, 0
    if info := re.search(rb"(?s)(?:Xing|Info)\0\0\0[\3\7\13\17](....)(....)", head[:64]):
        promised, promised_bytes = (
            int.from_bytes(info[1]) * first.frame_seconds,
            int.from_bytes(info[2]),
        )
    if re.search(rb"Xing|Info|VBRI", head[:48]):
        size = _frame_ends(head, 0, 1)[0][0]
        first = first._replace(first=first.first + size, frames=first.frames - 1)
    runs[0] = first
    heard, lost = sum(run.seconds for run in runs), sum(run.lost_bytes for run in runs)
    pace = heard / sum(run.last - run.first for run in runs)
    # If nothing was added or cut off the end, the count says just how much was lost.
    if lost and promised and left_over <= 0 and runs[-1].last - first.first <= promised_bytes:
        pace = max(promised - heard, 0) / lost
    clock = 0.0
    for number, run in enumerate(runs):
        clock += round(run.lost_bytes * pace / run.frame_seconds) * run.frame_seconds
        runs[number] = run._replace(start=clock)
        clock += run.seconds
    # A stream's recording ends inside a frame, but only damage leaves more than that.
    return Survey(runs, clock, promised, left_over > LONGEST_FRAME)


def timed_packets(version: Version, start: float) -> Iterator[tuple[float, bytes | None]]:
    """Each frame from `start` on with its time, and `None` where some are lost."""
    with version.path.open("rb") as file:
        for run in survey(version).runs:
            if run.start + run.seconds < start:
                continue
            if run.lost_bytes:
                yield run.start, None
            data = read_at(file, run.first, run.last - run.first)
            ends, _ = _frame_ends(data, 0, run.frames)
            for number, (first, last) in enumerate(zip([0, *ends], ends, strict=False)):
                if (time := run.start + number * run.frame_seconds) >= start:
                    yield time, data[first:last]
