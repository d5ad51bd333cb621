"""Finding the settings under which this CPU's int8 products are right."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from earmark.core.errors import ModelError
from earmark.core.sample import DATA
from earmark.models.onnx_runtime import onnxruntime
from earmark.models.runtime import setting

PROBE = DATA / "int8_probe.onnx"
# On x86 without VNNI, sums of unsigned-by-signed products saturate. Unsigned weights give the same
# sums exactly, at half the speed.
UNSIGNED = "session.x64quantprecision"
# Apple's M4 and later get Arm's KleidiAI kernels, and with this the ones of the older chips.
PLAIN_ARM = "mlas.disable_kleidiai"
# The fastest first.
CHOICES = [(), (PLAIN_ARM,), (UNSIGNED,), (PLAIN_ARM, UNSIGNED)]
# One row has kernels of its own, and neither size is a whole number of blocks.
ROWS, WIDTH, COLUMNS = (1, 19), 72, 40


def probe_weights() -> NDArray[np.int8]:
    weights = np.arange(WIDTH * COLUMNS).reshape(WIDTH, COLUMNS) * 37 % 255 - 127
    weights[:, :2] = 127, -127
    return weights.astype(np.int8)


def sums_are_right(switches: tuple[str, ...]) -> bool:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    for name in switches:
        options.add_session_config_entry(name, "1")
    session = onnxruntime.InferenceSession(PROBE, options, ["CPUExecutionProvider"])
    for rows in ROWS:
        # Each row spans the 256 levels exactly, so no way of quantising it loses anything.
        x = np.arange(rows * WIDTH).reshape(rows, WIDTH) * 53 % 256
        x[:, :16], x[:, -1] = 255, 0
        right = x @ probe_weights()
        found = session.run(None, {"x": x.astype(np.float32)})
        if not all(np.allclose(own, right, rtol=1e-5, atol=0.5) for own in found):
            return False
    return True


@cache
def _right_choice() -> tuple[str, ...] | None:
    return next((switches for switches in CHOICES if sums_are_right(switches)), None)


def int8_switches() -> tuple[str, ...]:
    """The entries to turn on in a session's configuration. The first call takes milliseconds."""
    switches = _right_choice()
    if switches is None and setting("EARMARK_PRECISION") != "float32":
        raise ModelError(
            f"ONNX Runtime {onnxruntime.__version__} gives wrong int8 sums on this processor. "
            "Upgrade it, or set EARMARK_PRECISION to float32."
        )
    return switches or ()
