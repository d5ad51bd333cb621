"""Running graphs on the CPU."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from earmark.core.errors import ModelError
from earmark.models.kernels import UNSIGNED, int8_switches
from earmark.models.onnx_runtime import onnxruntime

# A graph whose name ends like this has weights so small that its products never saturate.
SEVEN_BITS = "-7bit.onnx"


class Session:
    """A graph that runs on the calling thread alone.

    One call per core is faster than one call across cores, and its result cannot depend on how
    many cores there are.
    """

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        # A memory plan is kept for every input shape, and nearly every call has a new one.
        options.enable_mem_pattern = False
        for switch in int8_switches():
            if switch != UNSIGNED or not path.name.endswith(SEVEN_BITS):
                options.add_session_config_entry(switch, "1")
        try:
            self._session = onnxruntime.InferenceSession(
                str(path), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors have no other common base.
            raise ModelError(
                f"Cannot load {path}: {error}. Delete its folder to have it built again."
            ) from error

    @property
    def inputs(self) -> list[str]:
        return [value.name for value in self._session.get_inputs()]

    @property
    def notes(self) -> dict[str, str]:
        return dict(self._session.get_modelmeta().custom_metadata_map)

    def __call__(self, **inputs: NDArray[Any]) -> list[NDArray[Any]]:
        outputs: list[NDArray[Any]] = self._session.run(None, inputs)
        return outputs
