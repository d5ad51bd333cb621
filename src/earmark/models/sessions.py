"""Running graphs on the CPU."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from earmark.core.errors import ModelError
from earmark.models.kernels import UNSIGNED, int8_switches
from earmark.models.onnx_runtime import onnxruntime

# A graph whose name ends like this has weights so small that its products never saturate.
SEVEN_BITS = "-7bit.onnx"


def opened(path: Path, threads: int = 1, is_packed: bool = True) -> Any:
    """A session of ONNX Runtime's. Unless it packs the weights, it only maps their file."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # A memory plan is kept for every input shape, and nearly every call has a new one.
    options.enable_mem_pattern = False
    # Long enough to bridge two operators, and too short to hold a core after the call.
    options.add_session_config_entry("session.intra_op.spin_duration_us", "200")
    for switch in switches_for(path):
        options.add_session_config_entry(switch, "1")
    if not is_packed:
        options.add_session_config_entry("session.disable_prepacking", "1")
    try:
        return onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors have no other common base.
        raise ModelError(
            f"Cannot load {path}: {error}. Delete its folder to have it built again."
        ) from error


def switches_for(path: Path) -> list[str]:
    return [own for own in int8_switches() if own != UNSIGNED or not path.name.endswith(SEVEN_BITS)]


class Session:
    """A graph that runs on the calling thread alone."""

    def __init__(self, path: Path) -> None:
        self._session = self._open(path)
        self.inputs: list[str] = [value.name for value in self._session.get_inputs()]
        self.notes: dict[str, str] = dict(self._session.get_modelmeta().custom_metadata_map)

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return self._run(inputs)

    def _open(self, path: Path) -> Any:
        return opened(path)

    def _run(self, inputs: dict[str, NDArray[Any]]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs
