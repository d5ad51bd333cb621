"""ONNX Runtime, started so that it sends no usage data. Import it from here."""

import os

# This variable is its only switch that acts before the first report. It is read once, at the start.
_SWITCH = "ORT_DISABLE_TELEMETRY"
_before, os.environ[_SWITCH] = os.environ.get(_SWITCH), "1"
try:
    import onnxruntime as onnxruntime

    # This starts it, and also reaches Windows' tracing, which the variable does not.
    onnxruntime.disable_telemetry_events()
finally:
    del os.environ[_SWITCH]
    os.environ.update({} if _before is None else {_SWITCH: _before})
