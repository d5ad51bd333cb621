"""Cutting a stretch of a recording out into a file of its own."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np

from earmark.audio.bleeps import Bleeped, Span, bleeped
from earmark.audio.decode import Audio, as_frame
from earmark.core import progress
from earmark.core.arrays import Samples
from earmark.core.errors import InputError
from earmark.core.files import replacing
from earmark.core.sample import SAMPLE_RATE

# Each extension's container, codec, and the only rate that it is written at.
KINDS = {
    ".wav": ("wav", "pcm_s16le", None),
    ".flac": ("flac", "flac", None),
    ".mp3": ("mp3", "libmp3lame", 44_100),
    ".m4a": ("ipod", "aac", 44_100),
    ".ogg": ("ogg", "libopus", 48_000),
    ".opus": ("opus", "libopus", 48_000),
}
# For whole recordings. At 44,100 Hz, LAME takes ten times as long to fit into the same size.
_QUICK_MP3 = 32_000, {"b": "64000", "compression_level": "7"}


def check_clip_name(path: Path) -> None:
    if path.suffix.lower() not in KINDS:
        raise InputError(f"Cannot write a clip as {path.name}. End its name in {', '.join(KINDS)}.")


def write_clip(
    source: Path, start: float, end: float, path: Path, bleeps: Iterable[Span] = ()
) -> None:
    check_clip_name(path)
    with Bleeped(source, bleeps) as audio:
        rate = KINDS[path.suffix.lower()][2] or audio.rate
        (samples,) = audio.stretches([(start, end)], rate)
    if not len(samples):
        raise InputError(f"{source} ends before {start:.1f} s. Check that its transcript fits it.")
    write_samples(samples, path, rate)


def write_samples(samples: Samples, path: Path, rate: int = SAMPLE_RATE) -> None:
    write_blocks([samples], path, rate)


def write_blocks(
    blocks: Iterable[Samples],
    path: Path,
    rate: int,
    layout: str = "mono",
    title: str = "",
    **options: str,
) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        _encode(blocks, file, path.suffix.lower(), rate, layout, title, **options)


def as_small_mp3(samples: Samples) -> bytes:
    """As good as a telephone, and quick to make. Every browser plays MP3."""
    file = io.BytesIO()
    _encode([samples], file, ".mp3", SAMPLE_RATE, "mono", "", b="24000", compression_level="9")
    return file.getvalue()


def _encode(
    blocks: Iterable[Samples],
    file: BinaryIO,
    kind: str,
    rate: int,
    layout: str,
    title: str,
    **options: str,
) -> None:
    container, codec, _ = KINDS[kind]
    with av.open(file, "w", container) as output:
        output.metadata.update({"title": title} if title else {})
        stream = output.add_stream(codec, rate=rate, options=options, layout=layout)
        assert isinstance(stream, av.AudioStream)
        for samples in filter(np.size, blocks):
            output.mux(stream.encode(as_frame(samples, rate)))
        output.mux(stream.encode(None))


def write_whole(source: Path, path: Path, bleeps: Iterable[Span]) -> None:
    kind = path.suffix.lower()
    with Bleeped(source, bleeps) as audio:
        rate, options = _QUICK_MP3 if kind == ".mp3" else (KINDS[kind][2] or audio.rate, {})
        blocks = _with_progress("Converting audio", audio, rate)
        write_blocks(blocks, path, rate, "mono", "", **options)


def write_bleeped_copy(source: Path, path: Path, bleeps: Sequence[Span]) -> None:
    """All of it, with both sides of a stereo recording, and with no tags or pictures."""
    sides: list[Samples] = []
    with Audio(source, lambda _, channels: sides.append(channels)) as audio:
        rate, is_stereo = audio.rate, audio.channels == 2

        def blocks() -> Iterator[Samples]:
            position = 0
            for mixed in _with_progress("Bleeping", audio, rate):
                own = sides.pop()
                block = own if is_stereo and len(own) == 2 else np.tile(mixed, (1 + is_stereo, 1))
                yield bleeped(block, position, rate, bleeps)
                position += len(mixed)

        # Two recordings that are bleeped throughout must still be different files.
        write_blocks(blocks(), path, rate, "stereo" if is_stereo else "mono", path.stem)


def _with_progress(label: str, audio: Audio, rate: int) -> Iterator[Samples]:
    with progress.task(label, audio.expected_seconds) as advance:
        for block in audio.blocks(rate, quiet=True):
            advance(len(block) / rate)
            yield block
