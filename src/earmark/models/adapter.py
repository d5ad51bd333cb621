"""Earmark's own training, as a small file of changes to a pretrained model.

For a weight called NAME, NAME.up times NAME.down is added to it. Any other tensor is a new one,
or takes the place of the one with its name. The metadata's `base` names the model.
"""

import hashlib
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open

from earmark.core.arrays import Floats
from earmark.core.errors import ModelError


class Adapter:
    def __init__(self, path: Path) -> None:
        try:
            self._file: Any = safe_open(path, "numpy")
            self.base: str = self._file.metadata()["base"]  # type: ignore[no-untyped-call]
        except (OSError, SafetensorError, KeyError, TypeError) as error:
            raise ModelError(
                f"{path} is not an adapter: {error}. Name a file that `earmark train` wrote."
            ) from error
        self.names = set(self._file.keys())  # type: ignore[no-untyped-call]
        self.digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self._file.get_tensor(name), np.float32)

    def merged(self, name: str, weight: Floats) -> Floats:
        if f"{name}.up" not in self.names:
            return weight
        return weight + self[f"{name}.up"] @ self[f"{name}.down"]


@cache
def _open(path: Path, changed: int) -> Adapter:
    return Adapter(path)


def open_adapter(path: Path) -> Adapter:
    return _open(path, path.stat().st_mtime_ns if path.exists() else 0)
