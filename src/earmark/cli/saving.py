"""Making sure that an output destroys nothing, and that long work is not lost for want of one."""

import os
import stat
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from earmark.cli.options import open_archive
from earmark.cli.terminal import show_text
from earmark.core.errors import ArchiveError, EarmarkError, InputError
from earmark.core.files import is_among, safe_name, spare
from earmark.formats import WRITTEN_FORMATS
from earmark.formats.read import format_of
from earmark.models.store import home

# Enough to need a block of the disk, which the smallest files may not.
PROBE_BYTES = 8192


def check_output(
    target: Path,
    inputs: Iterable[str | Path | None] = (),
    archive: Path | None = None,
    transcribed: Sequence[Path] = (),
) -> None:
    """Refuse, before any work, a file that must not be replaced or that cannot be written.

    Audio that is being `transcribed` may have its own transcript replaced.
    """
    if os.path.isfile(target):
        spare(inputs, target)
        _spare_transcript(target, transcribed)
        # Even a command that reads no archive must not destroy what the usual one was made from.
        for folder in {archive, None}:
            with suppress(ArchiveError), open_archive(folder) as opened:
                opened.protect(target)
    _check_writable(target)


def _spare_transcript(target: Path, transcribed: Sequence[Path]) -> None:
    from earmark.pipeline.discovery import discover

    for path in {own for own in (target, target.resolve()) if format_of(own, WRITTEN_FORMATS)}:
        # Whatever its format, it is paired with audio as plain text of its name would be.
        (found,), _ = discover([path.with_suffix(".txt")], None)
        if (audio := found.audio) and not is_among(audio, transcribed):
            raise InputError(
                f"{target} is the transcript of {audio.name} beside it, and would be lost. "
                "Choose another name, or delete it first."
            )


def _check_writable(target: Path) -> None:
    """By trying its name in a scratch folder, since only the file system knows its rules."""
    if os.path.isdir(target):
        raise InputError(f"{target} is a folder. Give the name of a file.")
    if os.path.exists(target):
        if not os.access(target, os.W_OK) or not target.stat().st_mode & stat.S_IWUSR:
            raise InputError(f"{target} is read-only. Choose another name.")
        if not target.is_file():
            return  # a device or pipe, such as /dev/stdout
    try:
        path = Path(os.path.realpath(target))
        existing = next(filter(os.path.exists, path.parents), path.parent)
        with tempfile.TemporaryDirectory(prefix=".", dir=existing) as scratch:
            probe = scratch / path.relative_to(existing)
            probe.parent.mkdir(parents=True, exist_ok=True)
            probe.write_bytes(bytes(PROBE_BYTES))
    except OSError as error:
        raise InputError(
            f"Cannot write {target}: {error.strerror}. Choose another place."
        ) from error


class UnsavedError(EarmarkError):
    """A result could not go where it was meant to, and went elsewhere."""


@contextmanager
def keeping(target: Path | None, content: bytes, text: str) -> Iterator[None]:
    """If the block cannot write a result, it is saved in Earmark's home, or else printed."""
    try:
        yield
    except BrokenPipeError:
        raise
    except (InputError, OSError) as error:
        cause = f"Cannot print: {error.strerror}." if isinstance(error, OSError) else error
        name = safe_name(target.name) if target else "output"
        try:
            (spare_room := home() / "unsaved").mkdir(parents=True, exist_ok=True)
            kept = Path(tempfile.mkdtemp(prefix="", dir=spare_room), name)
            kept.write_bytes(content)
        except OSError:
            show_text(text)
            raise UnsavedError(f"{cause} The result was printed instead.") from error
        raise UnsavedError(f"{cause} The result is kept in {kept}") from error
