"""Noticing when built files have been damaged, as by a failing disk or an interrupted copy."""

import json
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.files import sha256_of, write_text


def _record_of(built: Path) -> Path:
    return built / "checksums.json" if built.is_dir() else built.with_suffix(".checksums")


def _stamp(path: Path) -> str:
    """While this stays the same, the file is not read again."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


@lru_cache(256)
def _sha256(path: Path, stamp: str) -> str:
    return sha256_of(path)


def digest(path: Path) -> str:
    """The SHA-256 of a file, which is not read if it is as its folder was sealed."""
    with suppress(OSError, ValueError, KeyError):
        expected, stamp = json.loads(_record_of(path.parent).read_bytes())[path.name]
        if stamp == _stamp(path):
            return str(expected)
    return _sha256(path, _stamp(path))


def seal(built: Path) -> None:
    """Record what a file, or each file of a folder, holds now."""
    record = _record_of(built)
    files = [path for path in built.iterdir() if path != record] if built.is_dir() else [built]
    sums = {path.name: (_sha256(path, _stamp(path)), _stamp(path)) for path in files}
    write_text(record, json.dumps(sums))


def is_intact(built: Path) -> bool:
    """Whether it was sealed, and has not changed since."""
    record = _record_of(built)
    try:
        sealed, now = json.loads(record.read_bytes()), {}
        for name, (expected, old) in sealed.items():
            stamp = _stamp(path := record.parent / name)
            if stamp != old and _sha256(path, stamp) != expected:
                return False
            now[name] = [expected, stamp]
    except (OSError, ValueError):
        return False
    if now != sealed:
        # A copy has new stamps. Where they cannot be saved, each process reads the files once.
        with suppress(InputError):
            write_text(record, json.dumps(now))
    return True
