"""Checking a GPU against the CPU, the first time that it runs a network."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from earmark.core import progress
from earmark.core.arrays import Samples
from earmark.core.errors import ModelError
from earmark.core.journal import digest
from earmark.core.sample import sample_audio
from earmark.models.devices import Held, gpu_named, witness
from earmark.models.onnx_runtime import onnxruntime
from earmark.models.store import home, precision

Network = TypeVar("Network")
# The sample's first sentence.
SAMPLES = 38_400
# Relative to the size of an output. WebGPU adds up float16 products in float16.
MOST_ERROR = {"float32": 0.002, "float16": 0.08}
# Enough for a decoder to use the keys that it has cached.
MOST_CALLS = 3


class _Enough(Exception):
    pass


def _on_cpu(path: Path) -> Any:
    """The graph as it is written. An optimised one would hold all its weights again, in float32."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", "1")
    options.enable_mem_pattern, options.log_severity_level = False, 3
    return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])


class _Trial:
    """Repeats each of the GPU's calls on the CPU."""

    def __init__(self) -> None:
        self._session, self._calls = cache(_on_cpu), Counter[Path]()
        self._twins: dict[Held, Any] = {}

    def __call__(self, path: Path, inputs: dict[str, Any], outputs: list[Any]) -> None:
        given = {n: self._twins[x] if isinstance(x, Held) else x for n, x in inputs.items()}
        for found, right in zip(outputs, self._session(path).run(None, given), strict=True):
            if isinstance(found, Held):
                self._twins[found] = right
            else:
                _compare(path, found.astype(np.float64), right.astype(np.float64))
        self._calls[path] += 1
        if self._calls[path] == MOST_CALLS:
            raise _Enough


def _compare(path: Path, found: Any, right: Any) -> None:
    error = np.linalg.norm(found - right) / (np.linalg.norm(right) + 1e-9)
    chosen = precision(is_speech=True)
    progress.log.debug("%s differs from the CPU by %.1e", path, error)
    if not error <= MOST_ERROR[chosen]:
        other = "set EARMARK_PRECISION to float32, " if chosen == "float16" else ""
        raise ModelError(
            f"The GPU gives wrong results: on the sample recording, {path.parent.name}/{path.name} "
            f"differs from the CPU by {error:.1%}. Update its driver, {other}or use the device cpu."
        )


def checked(
    make: Callable[[Path, str], Network], use: Callable[[Network, Samples], object]
) -> Callable[[Path, str], Network]:
    """Like `make`, but it refuses a GPU that disagrees with the CPU while `use` runs."""

    def load(folder: Path, where: str) -> Network:
        network = make(folder, where)
        if where == "cpu":
            return network
        name = digest(ascii((gpu_named(where).identity(), folder.name)).encode()).hex()[:32]
        if not (passed := home() / "models" / "checked" / name).exists():
            before = witness.set(_Trial())
            try:
                with progress.task("Checking the GPU, once"), suppress(_Enough):
                    use(network, sample_audio()[:SAMPLES])
            finally:
                witness.reset(before)
            # Where it cannot be noted, each process checks.
            with suppress(OSError):
                passed.parent.mkdir(parents=True, exist_ok=True)
                passed.touch()
        return network

    return load
