"""Cutting a stretch of a recording out into a file of its own."""

from collections.abc import Iterator
from pathlib import Path

import av

from earmark.audio.decode import Audio, Samples
from earmark.errors import InputError
from earmark.formats.files import replacing

# Each extension's container, codec, and the only rate that it is written at.
KINDS = {
    ".wav": ("wav", "pcm_s16le", None),
    ".flac": ("flac", "flac", None),
    ".mp3": ("mp3", "libmp3lame", 44_100),
    ".m4a": ("ipod", "aac", 44_100),
    ".ogg": ("ogg", "libopus", 48_000),
    ".opus": ("opus", "libopus", 48_000),
}


def check_clip_name(path: Path) -> None:
    if path.suffix.lower() not in KINDS:
        raise InputError(f"Cannot write a clip as {path.name}. End its name in {', '.join(KINDS)}.")


def write_clip(source: Path, start: float, end: float, path: Path) -> None:
    check_clip_name(path)
    container, codec, rate = KINDS[path.suffix.lower()]
    with Audio(source) as audio, replacing(path) as draft:
        rate = rate or audio.rate
        with draft.open("wb") as file, av.open(file, "w", container) as output:
            stream = output.add_stream(codec, rate=rate, layout="mono")
            assert isinstance(stream, av.AudioStream)
            for block in _between(audio, rate, start, end):
                frame = av.AudioFrame.from_ndarray(block[None], "fltp", "mono")
                frame.sample_rate = rate
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))


def _between(audio: Audio, rate: int, start: float, end: float) -> Iterator[Samples]:
    wanted = left = max(round((end - start) * rate), 1)
    for block in audio.blocks(rate, start):
        if len(block):
            yield block[:left]
        if (left := left - len(block)) <= 0:
            return
    if left == wanted:
        raise InputError(
            f"{audio.path} ends before {start:.1f} s. Check that its transcript fits it."
        )
