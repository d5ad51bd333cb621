"""Any audio or video file as a stream of mono samples whose positions are true times."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import av
import numpy as np
from numpy.typing import NDArray

from earmark.errors import InputError
from earmark.progress import log
from earmark.sample import SAMPLE_RATE

Samples = NDArray[np.float32]
Watch = Callable[[float, Samples], None]

BLOCK_SECONDS = 2
# Timestamps are often rounded, so smaller jumps than this are not missing audio.
LEAST_GAP_SECONDS = 0.05
# A larger jump is a clock that was reset or damaged.
MOST_GAP_SECONDS = 3600
MOST_READ_FAILURES = 1000


class Audio:
    """An open recording. Use it as a context manager.

    `watch` is shown each block's time and channels before they are mixed.
    """

    def __init__(self, path: Path, watch: Watch | None = None) -> None:
        self.path, self._watch = path, watch
        if os.path.isdir(path):
            raise InputError(f"{path} is a folder. Name the files in it.")
        if os.path.exists(path) and not path.is_file():
            raise InputError(f"{path} is a pipe or a device. Save the audio as a file first.")
        with ExitStack() as stack:
            try:
                # With a file object and no protocols, a playlist cannot lead anywhere else.
                self._container = stack.enter_context(
                    av.open(
                        stack.enter_context(path.open("rb")),
                        "r",
                        container_options={"protocol_whitelist": "none"},
                        metadata_errors="replace",
                    )
                )
            except (av.FFmpegError, OSError) as error:
                raise InputError(_unreadable(path, error)) from error
            stream = self._container.streams.best("audio")
            if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
                raise InputError(f"{path} has no audio track. Choose a file with sound.")
            self._stream = stream
            self._open = stack.pop_all()
        length = self._container.duration
        # What the header claims, which may be an estimate.
        self.expected_seconds = length / av.time_base if length and length > 0 else None
        self.rate: int = stream.rate
        tags = {**stream.metadata, **self._container.metadata}
        self.tags = {key.lower(): value for key, value in tags.items()}
        self.seconds_read = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._open.close()

    def blocks(self, rate: int = SAMPLE_RATE, start: float = 0) -> Iterator[Samples]:
        """Samples from `start` seconds on. What cannot be decoded is silence, and is logged."""
        position, skipped = None, round(start * rate)
        for time, block in self._timed_blocks(rate, start):
            if position is None:
                position = round(time * rate) if start else 0
            yield block[max(skipped - position, 0) :]
            position += len(block)
            self.seconds_read = position / rate
        if position is None and not start:
            raise InputError(f"{self.path} holds no audio that can be decoded. Check the file.")

    def stretches(
        self, spans: Sequence[tuple[float, float]], rate: int = SAMPLE_RATE
    ) -> Iterator[Samples]:
        """The samples of each span. The spans come in order of their starts."""
        if not spans:
            return
        blocks, position = self.blocks(rate, spans[0][0]), round(spans[0][0] * rate)
        held: deque[Samples] = deque()  # the audio from `position` on
        for start, end in spans:
            first, last = round(start * rate), round(end * rate)
            while True:
                while held and position + len(held[0]) <= first:
                    position += len(held.popleft())
                if position + sum(map(len, held)) >= last or (block := next(blocks, None)) is None:
                    break
                held.append(block)
            samples = np.concatenate([np.zeros(0, np.float32), *held])
            yield samples[max(first - position, 0) : max(last - position, 0)]

    def _timed_blocks(self, rate: int, start: float) -> Iterator[tuple[float, Samples]]:
        origin = (self._container.start_time or 0) / av.time_base
        clock = 0.0 if not self._seek(origin, start) else None
        converter = _Converter(rate, self._watch)
        damaged = False
        for frame in self._frames():
            if frame is None:
                damaged = True
                continue
            time = (clock or 0.0) if frame.time is None else frame.time - origin
            if clock is None:
                clock = time
            gap = time - clock
            if (0 if damaged else LEAST_GAP_SECONDS) < gap < MOST_GAP_SECONDS:
                if gap > LEAST_GAP_SECONDS and (damaged or clock):
                    log.warning("%s: no audio from %.1f s to %.1f s.", self.path, clock, time)
                yield from converter.flush()
                missing = round(gap * rate)
                for done in range(0, missing, rate):
                    yield clock + done / rate, np.zeros(min(rate, missing - done), np.float32)
                clock = time
            elif abs(gap) > 1:
                origin += gap
            damaged = False
            yield from converter.add(frame, clock)
            clock += frame.samples / frame.sample_rate
        yield from converter.flush()
        if damaged and clock and (self.expected_seconds or 0) > clock + 1:
            log.warning("%s: damaged from %.1f s to its end.", self.path, clock)

    def _seek(self, origin: float, start: float) -> bool:
        # A broadcast's clock may be reset on the way, so those are read from the top.
        if start < 5 or self._container.format.name in ("mpeg", "mpegts"):
            return False
        try:
            # Decoders need some audio to settle.
            self._container.seek(int((origin + start - 2) * av.time_base))
        except av.FFmpegError:
            return False
        return True

    def _frames(self) -> Iterator[av.AudioFrame | None]:
        """Decoded frames, with `None` for each one that is damaged."""
        for _ in range(MOST_READ_FAILURES):
            try:
                for packet in self._container.demux(self._stream):
                    try:
                        yield from self._stream.decode(packet)
                    except av.FFmpegError:
                        yield None
                return
            except av.FFmpegError:
                yield None
            except OSError as error:
                raise InputError(_unreadable(self.path, error)) from error


class _Converter:
    """Gathers frames into blocks at one rate, whatever their own format changes to."""

    def __init__(self, rate: int, watch: Watch | None = None) -> None:
        self._rate, self._watch = rate, watch
        self._form: tuple[int, str, str] | None = None

    def add(self, frame: av.AudioFrame, time: float) -> Iterator[tuple[float, Samples]]:
        form = frame.sample_rate, frame.format.name, frame.layout.name
        if form != self._form:
            yield from self.flush()
            self._form, self._time = form, time
            self._waiting = av.AudioFifo()
            self._resampler = av.AudioResampler("fltp", rate=self._rate)
        frame.pts = None
        self._waiting.write(frame)
        if self._waiting.samples >= BLOCK_SECONDS * form[0]:
            yield from self._convert(self._waiting.read())

    def flush(self) -> Iterator[tuple[float, Samples]]:
        if self._form:
            if self._waiting.samples:
                yield from self._convert(self._waiting.read())
            yield from self._convert(None)
            self._form = None

    def _convert(self, frame: av.AudioFrame | None) -> Iterator[tuple[float, Samples]]:
        for converted in self._resampler.resample(frame):
            planes = converted.to_ndarray().astype(np.float32, copy=False)
            planes = np.nan_to_num(planes, posinf=0, neginf=0)
            if self._watch:
                self._watch(self._time, planes)
            yield self._time, _mix(planes)
            self._time += converted.samples / self._rate


def as_frame(samples: Samples, rate: int) -> av.AudioFrame:
    frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
    frame.sample_rate = rate
    return frame


def as_pcm(samples: Samples) -> bytes:
    return bytes(np.rint(samples.clip(-1, 1) * 32767).astype("<i2").data)


def resampled(samples: Samples, rate: int) -> Samples:
    """Samples at `rate`, at the recognisers' rate."""
    converter = _Converter(SAMPLE_RATE)
    blocks = [*converter.add(as_frame(samples, rate), 0), *converter.flush()]
    return np.concatenate([block for _, block in blocks])


def _mix(channels: Samples) -> Samples:
    """The channels' mean, with any that is wired backwards turned over so that none cancels."""
    if len(channels) == 1:
        return channels.ravel()
    products = np.einsum("at,bt->ab", channels, channels)
    energy = products.diagonal()
    loudest = energy.argmax()
    opposed = products[loudest] < -0.5 * np.sqrt(energy * energy[loudest])
    shares = np.where(opposed, -1, 1).astype(np.float32) / len(channels)
    mixed: Samples = np.einsum("c,ct->t", shares, channels)
    return mixed


def _unreadable(path: Path, error: Exception) -> str:
    if not os.path.exists(path):
        return f"{path} does not exist. Check the name."
    if not path.stat().st_size:
        return f"{path} is empty. Check that it was copied whole."
    if isinstance(error, OSError) and not isinstance(error, av.FFmpegError):
        return f"Cannot read {path}: {error.strerror}. Check the file and its permissions."
    return f"{path} is not an audio or video file, or is cut short. Check that it plays."
