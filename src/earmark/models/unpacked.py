"""Tables that are slow to read as they come, kept under `EARMARK_HOME` in a form that is mapped."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from earmark.core.errors import InputError
from earmark.core.files import replacing
from earmark.models.checksums import is_intact, seal
from earmark.models.store import home

Arrays = Mapping[str, NDArray[Any]]


def unpacked(name: str, unpack: Callable[[], Arrays]) -> Arrays:
    """`name` must change whenever the arrays would. Where they cannot be kept, they are made."""
    folder = home() / "unpacked" / name
    if is_intact(folder):
        return {path.stem: _mapped(path) for path in folder.glob("[!.]*.npy")}
    arrays = unpack()
    # Someone who only reads and converts transcripts gets no files that they did not ask for.
    with suppress(InputError, OSError):
        if (home() / "models").is_dir():
            for key, array in arrays.items():
                with replacing(folder / f"{key}.npy") as draft:
                    np.save(draft, array)
            seal(folder)
    return arrays


def _mapped(path: Path) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r"))
