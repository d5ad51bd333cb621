"""ONNX Runtime, started so that it sends no usage data. Import it from here."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

# This variable is the only switch that acts before the first report.
_SWITCH = "ORT_DISABLE_TELEMETRY"


@contextmanager
def without_usage_data() -> Iterator[None]:
    """Around the start of ONNX Runtime or of a plug-in. Each reads the switch once, for itself."""
    before, os.environ[_SWITCH] = os.environ.get(_SWITCH), "1"
    try:
        yield
    finally:
        del os.environ[_SWITCH]
        os.environ.update({} if before is None else {_SWITCH: before})


with without_usage_data():
    import onnxruntime as onnxruntime

    # This starts it, and also reaches Windows' tracing, which the variable does not.
    onnxruntime.disable_telemetry_events()
