"""The two ways to a GPU: any maker's through WebGPU, and NVIDIA's through CUDA."""

import io
import os
import platform
import re
import threading
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np

from earmark.core.errors import ModelError
from earmark.core.extras import needs
from earmark.core.files import stamp_of
from earmark.models.onnx_runtime import onnxruntime, without_usage_data

CUDA = "CUDAExecutionProvider"
CUDA_OPTIONS = {
    # The quickest choice of algorithm, since it is made again for every new shape.
    "cudnn_conv_algo_search": "HEURISTIC",
    # So that float32 is the unaltered model here too.
    "use_tf32": 0,
}
# The two packages write the same files, so removing only one would break the other.
INSTALL = (
    "`pip uninstall -y onnxruntime onnxruntime-gpu`, then "
    '`pip install "onnxruntime-gpu[cuda,cudnn]>=1.32,<2"`'
)
# On CUDA it needs cuDNN, cuBLAS and a kernel of ONNX Runtime's own that was compiled for this GPU.
_PROBE = """
<ir_version: 10, opset_import: ["": 21]>
probe (TYPE[1, 1, 1, 1] x) => (float y) {
    convolved = Conv(x, x)
    product = MatMul(convolved, x)
    y = Cast<to = 1>(product)
}
"""
_DRIVER = re.compile(r"/\S*/lib(?:vulkan|vk_|amdvlk|nvidia|cud|cublas)\S*")


class Gpu:
    """Making one proves that it can run a graph."""

    provider: str
    # ONNX Runtime's name for its memory.
    memory: str
    has_half = True

    def __init__(self) -> None:
        # It does one call at a time.
        self.turn = threading.RLock()
        # ONNX Runtime would print its troubles among our results. The probe finds them again.
        onnxruntime.set_default_logger_severity(4)

    def open(self, graph: str | bytes) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.enable_mem_pattern = False
        with self.turn:
            session = onnxruntime.InferenceSession(
                graph, options, self._providers(options), enable_fallback=False
            )
        # Even with no fallback, a provider whose libraries are missing is merely left out.
        if self.provider not in session.get_providers():
            raise OSError("its driver or libraries did not load")
        return session

    def identity(self) -> str:
        """It changes with the hardware, its driver and ONNX Runtime."""
        hardware = [
            (own.ep_metadata.get("version"), own.device.vendor_id, own.device.device_id)
            for own in onnxruntime.get_ep_devices()
        ]
        chosen = os.environ.get("CUDA_VISIBLE_DEVICES")
        versions = onnxruntime.__version__, platform.platform(), _driver_stamps()
        return repr((self.provider, hardware, chosen, versions))

    def _providers(self, options: Any) -> list[Any] | None:
        raise NotImplementedError

    def _probe(self, is_half: bool) -> Any:
        from onnx.parser import parse_model

        text = _PROBE.replace("TYPE", "float16" if is_half else "float")
        session = self.open(parse_model(text).SerializeToString())
        session.run(None, {"x": np.ones((1, 1, 1, 1), np.float16 if is_half else np.float32)})
        return session


class Cuda(Gpu):
    memory = "cuda"

    def __init__(self) -> None:
        self.provider = CUDA
        if CUDA not in onnxruntime.get_available_providers():
            raise ModelError(
                f"This ONNX Runtime has no CUDA support. Run {INSTALL}, or use the device cpu."
            )
        super().__init__()
        with redirect_stdout(io.StringIO()):
            onnxruntime.preload_dlls()
        try:
            self._probe(is_half=True)
        except Exception as error:  # ONNX Runtime's errors have no other common base.
            raise ModelError(
                f"Cannot use a GPU: {cause(error)}. Check that `nvidia-smi` shows one with CUDA 13 "
                f"or later. If it does, run {INSTALL}. Or use the device cpu."
            ) from error

    def _providers(self, options: Any) -> list[Any]:
        return [(CUDA, CUDA_OPTIONS)]


class WebGpu(Gpu):
    provider, memory = "WebGpuExecutionProvider", "webgpu"
    _is_registered = False

    def __init__(self) -> None:
        with needs("gpu"):
            from onnxruntime_ep_webgpu import get_library_path
        super().__init__()
        # The plug-in starts its own reports with its first session.
        with without_usage_data():
            try:
                if not WebGpu._is_registered:
                    onnxruntime.register_execution_provider_library("webgpu", get_library_path())
                    WebGpu._is_registered = True
                # The device is closed with its last session.
                self._keeps_open = self._probe(is_half=False)
            except Exception as error:
                raise ModelError(
                    f"Cannot use a GPU: {cause(error)}. Update its driver, and on Linux install "
                    "Vulkan. Or use the device cpu."
                ) from error
        try:
            self._probe(is_half=True)
        except Exception:  # The plug-in has no other way to tell.
            self.has_half = False

    def _providers(self, options: Any) -> None:
        found = [own for own in onnxruntime.get_ep_devices() if own.ep_name == self.provider]
        if not found:
            raise OSError("none was found")
        # The plug-in takes one, and picks the most powerful GPU whichever that is.
        options.add_provider_for_devices(found[:1], {})


def cause(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".")


def _driver_stamps() -> list[str]:
    """Neither provider tells its driver's version. On macOS the driver is a part of the system."""
    files = {os.path.expandvars(r"%SystemRoot%\System32\DriverStore\FileRepository")}
    with suppress(OSError):
        files = set(_DRIVER.findall(Path("/proc/self/maps").read_text(errors="replace")))
    return [f"{own} {stamp_of(Path(own))}" for own in sorted(files) if os.path.exists(own)]
