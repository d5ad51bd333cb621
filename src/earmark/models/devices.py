"""Where the speech graphs run: on the CPU, or on a GPU."""

from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from earmark.core.errors import ModelError
from earmark.models.batches import Batcher, Run, alone
from earmark.models.gpus import Cuda, Gpu, WebGpu, cause
from earmark.models.runtime import once
from earmark.models.spreading import large_session

# It is shown the graph, the inputs and the outputs of each call that this thread makes to a GPU.
witness: ContextVar[Callable[[Path, dict[str, Any], list[Any]], None] | None] = ContextVar(
    "witness", default=None
)


@once
def gpu_named(name: str) -> Gpu:
    return Cuda() if name == "cuda" else WebGpu()


def check_device(name: str) -> None:
    if name != "cpu":
        gpu_named(name)


class Held:
    """An array that stays on the GPU, to be given to another graph there."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.shape: tuple[int, ...] = tuple(value.shape())
        self.dtype = np.dtype(np.float16 if value.data_type() == "tensor(float16)" else np.float32)


class GpuSession:
    """A graph on the GPU. Its first `fetched` outputs come back as arrays; the rest are `Held`."""

    def __init__(self, gpu: Gpu, path: Path, fetched: int) -> None:
        self._gpu, self._path, self._fetched = gpu, path, fetched
        try:
            self._session = gpu.open(str(path))
        except Exception as error:  # ONNX Runtime's errors have no other common base.
            raise self._failure(error) from error
        self.inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [value.name for value in self._session.get_outputs()]

    def __call__(self, **inputs: Any) -> list[Any]:
        try:
            with self._gpu.turn:
                outputs = self._run(inputs)
        except Exception as error:
            raise self._failure(error) from error
        if not all(np.isfinite(array).all() for array in outputs[: self._fetched]):
            raise ModelError(f"{self._path} overflowed. Set EARMARK_PRECISION to float32.")
        if show := witness.get():
            show(self._path, inputs, outputs)
        return outputs

    def _run(self, inputs: dict[str, Any]) -> list[Any]:
        binding = self._session.io_binding()
        for name, array in inputs.items():
            if isinstance(array, Held):
                binding.bind_ortvalue_input(name, array.value)
            else:
                binding.bind_cpu_input(name, np.ascontiguousarray(array))
        for number, name in enumerate(self._outputs):
            binding.bind_output(name, "cpu" if number < self._fetched else self._gpu.memory)
        self._session.run_with_iobinding(binding)
        outputs = binding.get_outputs()
        # Copies, because a view would keep the whole call's memory on the GPU.
        arrays = [output.numpy().copy() for output in outputs[: self._fetched]]
        return [*arrays, *map(Held, outputs[self._fetched :])]

    def _failure(self, error: Exception) -> ModelError:
        return ModelError(
            f"Cannot run {self._path} on the GPU: {cause(error)}. If its memory is full, close "
            "other programs or lower EARMARK_THREADS. Or use the device cpu."
        )


def session_on(name: str, path: Path, fetched: int = 1) -> Run:
    """A graph that takes a batch is called with the `frames` of one piece, like any other."""
    if name == "cpu":
        session = large_session(path)
        return partial(alone, session) if "mask" in session.inputs else session
    on_gpu = GpuSession(gpu := gpu_named(name), path, fetched)
    return Batcher(on_gpu, gpu.turn) if "mask" in on_gpu.inputs else on_gpu
