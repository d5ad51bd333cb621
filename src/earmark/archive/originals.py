"""The user's own files, which the archive knows by their content."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from earmark.core.errors import InputError


@dataclass(frozen=True)
class Original:
    path: Path
    sha256: str
    # While this stays the same, the content is taken to be the same without reading it again.
    stamp: str

    @property
    def modified(self) -> float:
        return int(self.stamp.split()[1]) / 1e9

    @classmethod
    def at(cls, path: Path) -> "Original":
        try:
            stamp = stamp_of(path)
            with path.open("rb") as file:
                return cls(path, hashlib.file_digest(file, "sha256").hexdigest(), stamp)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the file.") from error


def stamp_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


@lru_cache(10_000)
def _content(path: Path, stamp: str) -> str:
    return Original.at(path).sha256


def as_stored(path: Path) -> bytes:
    return os.fsencode(os.path.realpath(path))


def holds(path: Path, sha256: str, stamp: str) -> bool:
    with suppress(OSError, InputError):
        return stamp_of(path) == stamp or _content(path, stamp_of(path)) == sha256
    return False
