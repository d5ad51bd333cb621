"""Files that came through the server. The archive keeps these itself, a folder for each upload."""

import re
import secrets
from collections.abc import Iterator
from pathlib import Path

from earmark.core.errors import InputError
from earmark.core.files import safe_name

_OWN = re.compile(r"[\da-f]{32}")


def root(archive: Path) -> Path:
    return archive.resolve() / "uploads"


def new_folder(archive: Path) -> Path:
    root(archive).mkdir(mode=0o700, exist_ok=True)
    folder = root(archive) / secrets.token_hex(16)
    folder.mkdir()
    return folder


def new_file(folder: Path, name: str) -> Path:
    if (path := folder / safe_name(name)).exists():
        raise InputError(f"Two of the files are called {path.name}. Upload them one at a time.")
    return path


def folders(archive: Path) -> Iterator[Path]:
    return (path for path in root(archive).glob("*") if _OWN.fullmatch(path.name))


def is_upload(archive: Path, audio: Path) -> bool:
    return audio.parent.parent == root(archive) and bool(_OWN.fullmatch(audio.parent.name))


def discard(archive: Path, audio: Path | None) -> None:
    """Any other file is the user's own."""
    if audio and is_upload(archive, audio):
        audio.unlink(missing_ok=True)
        if audio.parent.is_dir() and not any(audio.parent.iterdir()):
            audio.parent.rmdir()
