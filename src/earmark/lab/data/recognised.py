"""Earmark's transcripts of a set of recordings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from earmark.core.transcript import Transcript
from earmark.pipeline.stages import Input, Options, process


def transcripts_of(paths: Sequence[Path], options: Options) -> Iterator[Transcript]:
    """In order. An unreadable file is an error, since leaving it out would change a measure."""
    return (result.checked() for result in process([Input(path) for path in paths], options))
