"""ONNX Runtime, started so that it sends no usage data. Import it from here."""

from contextlib import AbstractContextManager

from earmark.core.environment import variable_set


def without_usage_data() -> AbstractContextManager[None]:
    """Around the start of ONNX Runtime or of a plug-in. Each reads the switch once, for itself."""
    # This variable is the only switch that acts before the first report.
    return variable_set("ORT_DISABLE_TELEMETRY", "1")


with without_usage_data():
    import onnxruntime as onnxruntime

    # This starts it, and also reaches Windows' tracing, which the variable does not.
    onnxruntime.disable_telemetry_events()
