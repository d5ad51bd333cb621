"""Where the speech graphs run: on the CPU, or on an NVIDIA GPU."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from earmark.core.errors import ModelError
from earmark.models.onnx_runtime import onnxruntime
from earmark.models.runtime import once
from earmark.models.sessions import Session

CUDA = "CUDAExecutionProvider"
CUDA_OPTIONS = {
    # The quickest choice of algorithm, since it is made again for every new length of audio.
    "cudnn_conv_algo_search": "HEURISTIC",
    # Flash, memory-efficient or plain attention. cuDNN's own is planned anew for every length.
    "sdpa_kernel": 1 | 2 | 16,
    # So that float32 is the unaltered model here too.
    "use_tf32": 0,
}
# The two packages write the same files, so removing only one would break the other.
INSTALL = (
    "`pip uninstall -y onnxruntime onnxruntime-gpu`, then "
    '`pip install "onnxruntime-gpu[cuda,cudnn]>=1.32,<2"`'
)
# Needs cuDNN, cuBLAS and a kernel of ONNX Runtime's own that was compiled for this GPU.
_PROBE = """
<ir_version: 10, opset_import: ["": 21]>
probe (float16[1, 1, 1, 1] x) => (float y) {
    convolved = Conv(x, x)
    product = MatMul(convolved, x)
    y = Cast<to = 1>(product)
}
"""


@once
def check_device(name: str) -> None:
    if name == "cpu":
        return
    if CUDA not in onnxruntime.get_available_providers():
        raise ModelError(
            f"This ONNX Runtime has no CUDA support. Run {INSTALL}, or use the device cpu."
        )
    from onnx.parser import parse_model

    # ONNX Runtime would print its troubles among our results. The probe finds them again.
    onnxruntime.set_default_logger_severity(4)
    with redirect_stdout(io.StringIO()):
        onnxruntime.preload_dlls()
    try:
        probe = _on_gpu(parse_model(_PROBE).SerializeToString())
        probe.run(None, {"x": np.ones((1, 1, 1, 1), np.float16)})
    except Exception as error:  # ONNX Runtime's errors have no other common base.
        raise ModelError(
            f"Cannot use a GPU: {_cause(error)}. Check that `nvidia-smi` shows one with CUDA 13 or "
            f"later. If it does, run {INSTALL}. Or use the device cpu."
        ) from error


def _on_gpu(graph: str | bytes) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    options.enable_mem_pattern = False
    session = onnxruntime.InferenceSession(
        graph, options, providers=[(CUDA, CUDA_OPTIONS)], enable_fallback=False
    )
    # Even with no fallback, a provider whose libraries are missing is merely left out.
    if CUDA not in session.get_providers():
        raise OSError("NVIDIA's driver or the CUDA libraries did not load")
    return session


def _cause(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")


class Held:
    """An array that stays on the GPU, to be given to another graph there."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.shape: tuple[int, ...] = tuple(value.shape())
        self.dtype = np.dtype(np.float16 if value.data_type() == "tensor(float16)" else np.float32)


class GpuSession:
    """A graph on the GPU. Its first `fetched` outputs come back as arrays; the rest are `Held`."""

    def __init__(self, path: Path, fetched: int) -> None:
        self._path, self._fetched = path, fetched
        try:
            self._session = _on_gpu(str(path))
        except Exception as error:
            raise self._failure(error) from error
        self._outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, **inputs: Any) -> list[Any]:
        binding = self._session.io_binding()
        try:
            for name, array in inputs.items():
                if isinstance(array, Held):
                    binding.bind_ortvalue_input(name, array.value)
                else:
                    binding.bind_cpu_input(name, np.ascontiguousarray(array))
            for number, name in enumerate(self._outputs):
                binding.bind_output(name, "cpu" if number < self._fetched else "cuda")
            self._session.run_with_iobinding(binding)
        except Exception as error:
            raise self._failure(error) from error
        outputs = binding.get_outputs()
        # Copies, because a view would keep the whole call's memory on the GPU.
        arrays = [output.numpy().copy() for output in outputs[: self._fetched]]
        if not all(np.isfinite(array).all() for array in arrays):
            raise ModelError(f"{self._path} overflowed. Set EARMARK_PRECISION to float32.")
        return [*arrays, *map(Held, outputs[self._fetched :])]

    def _failure(self, error: Exception) -> ModelError:
        return ModelError(
            f"Cannot run {self._path} on the GPU: {_cause(error)}. If its memory is full, close "
            "other programs or lower EARMARK_THREADS. Or use the device cpu."
        )


def session_on(name: str, path: Path, fetched: int = 1) -> Session | GpuSession:
    check_device(name)
    return Session(path) if name == "cpu" else GpuSession(path, fetched)
