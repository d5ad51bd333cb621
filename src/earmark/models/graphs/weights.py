"""A checkpoint's tensors, read one at a time so that building a graph needs little memory."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from earmark.core.arrays import Floats
from earmark.core.progress import Advance, ignore
from earmark.models.adapter import Adapter


@dataclass(frozen=True)
class Dense:
    """An affine layer, with `weight` shaped (outputs, inputs)."""

    weight: Floats
    bias: Floats

    @classmethod
    def stack(cls, *layers: "Dense") -> "Dense":
        """One layer that gives the outputs of all, side by side."""
        return cls(
            np.concatenate([layer.weight for layer in layers]),
            np.concatenate([layer.bias for layer in layers]),
        )

    def scaled(self, factor: float) -> "Dense":
        return Dense(self.weight * np.float32(factor), self.bias * np.float32(factor))


@dataclass(frozen=True)
class Norm:
    """A layer normalisation."""

    gain: Floats
    bias: Floats
    epsilon: float


class Checkpoint:
    """A model folder as the hub lays it out, with an adapter's changes merged in."""

    def __init__(
        self, folder: Path, on_read: Advance = ignore, adapter: Adapter | None = None
    ) -> None:
        self._adapter = adapter
        self.folder = folder
        self.config = self.settings("config.json")
        # A memory map would leave the whole file resident.
        self._file: Any = safe_open(folder / "model.safetensors", "numpy", backend="pread")
        self._names = set(self._file.keys())  # type: ignore[no-untyped-call]
        self._on_read = on_read

    def settings(self, file_name: str) -> Any:
        return json.loads((self.folder / file_name).read_bytes())

    def __contains__(self, name: str) -> bool:
        return name in self._names or bool(self._adapter and name in self._adapter.names)

    def __getitem__(self, name: str) -> Floats:
        if self._adapter and name in self._adapter.names:
            return self._adapter[name]
        tensor = self._file.get_tensor(name)
        self._on_read(tensor.nbytes)
        weight = np.asarray(tensor, np.float32)
        return self._adapter.merged(name, weight) if self._adapter else weight

    def bias(self, layer: str, size: int) -> Floats:
        return self[f"{layer}.bias"] if f"{layer}.bias" in self else np.zeros(size, np.float32)

    def dense(self, layer: str) -> Dense:
        """A linear layer, or a convolution seen as one."""
        weight = self[f"{layer}.weight"]
        return Dense(weight.reshape(len(weight), -1), self.bias(layer, len(weight)))

    def norm(self, layer: str, epsilon: float = 1e-5) -> Norm:
        return Norm(self[f"{layer}.weight"], self[f"{layer}.bias"], epsilon)
