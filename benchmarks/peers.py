"""Earmark and its peers behind one call: a loaded model that takes a file and gives its text.

Every one decodes the file itself, detects speech and computes word or token times.
"""

import os

import numpy as np

from earmark.audio.decode import Audio


def decoded(path):
    """faster-whisper's own reader fails with the PyAV that Earmark needs. Both use that library."""
    with Audio(path) as audio:
        return np.concatenate(list(audio.blocks()))


def earmark(_peers, language, whisper=None):
    from earmark import Engine

    engine = Engine(models={"whisper": whisper} if whisper else {})
    return lambda path: engine.transcribe(path, language=language).text


def onnx_asr(peers, _language, use_vad=True):
    import onnx_asr

    from earmark.models.kernels import int8_switches
    from earmark.models.onnx_runtime import onnxruntime

    # Where int8 products saturate, the stock export writes almost nothing without this.
    options = onnxruntime.SessionOptions()
    for switch in int8_switches():
        options.add_session_config_entry(switch, "1")
    model = onnx_asr.load_model(
        "nemo-conformer-tdt", peers / "parakeet", quantization="int8", sess_options=options
    )
    if not use_vad:
        return lambda path: model.recognize(decoded(path))
    # Its fastest settings here: pieces of 20 s, one at a time. The defaults are a third slower.
    vad = onnx_asr.load_vad("silero", peers / "silero")
    model = model.with_vad(vad, batch_size=1, min_silence_duration_ms=2000).with_timestamps()
    return lambda path: " ".join(part.text for part in model.recognize(decoded(path)))


def faster_whisper(peers, language, size, task="transcribe"):
    from faster_whisper import BatchedInferencePipeline, WhisperModel

    model = WhisperModel(
        str(peers / f"whisper-{size}"), "cpu", compute_type="int8", cpu_threads=os.cpu_count()
    )
    batched = BatchedInferencePipeline(model)

    def transcribe(path, names=()):
        hotwords = " ".join(names) or None
        segments, _ = batched.transcribe(
            decoded(path), language, task, beam_size=1, word_timestamps=True, hotwords=hotwords
        )
        return " ".join(segment.text for segment in segments)

    return transcribe


SYSTEMS = {
    "earmark": earmark,
    "earmark-small": lambda *arguments: earmark(*arguments, "openai/whisper-small"),
    "onnx-asr": onnx_asr,
    "onnx-asr-whole": lambda *arguments: onnx_asr(*arguments, use_vad=False),
    "faster-whisper-small": lambda *arguments: faster_whisper(*arguments, "small"),
    "faster-whisper-turbo": lambda *arguments: faster_whisper(*arguments, "turbo"),
}
