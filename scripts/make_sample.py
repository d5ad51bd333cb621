"""Speak the sample's script with Piper's public-domain voices. Needs `pip install piper-tts`.

Writes the recording into the package, and each line's true times beside the tests.
"""

import json
import wave
from pathlib import Path

import av
import numpy as np
from huggingface_hub import hf_hub_download
from piper import PiperVoice

ROOT = Path(__file__).parent.parent
RATE = 16_000
PAUSE_SECONDS = 0.6
REPORTER = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RESIDENT = "en/en_US/john/medium/en_US-john-medium.onnx"
SCRIPT = [
    (REPORTER, "Tell me what happened on the river road."),
    (RESIDENT, "It rained for three days, and the water rose above the old mill."),
    (
        RESIDENT,
        "On Tuesday the district engineer closed the bridge because one pillar had cracked.",
    ),
    (REPORTER, "Where are people staying now?"),
    (RESIDENT, "About forty families are sleeping in the primary school."),
    (RESIDENT, "They need blankets and clean drinking water."),
    (REPORTER, "And when will the road open again?"),
    (RESIDENT, "The council says the repairs will be finished in April."),
]


def speak(voice_file, text):
    hf_hub_download("rhasspy/piper-voices", f"{voice_file}.json")
    voice = PiperVoice.load(hf_hub_download("rhasspy/piper-voices", voice_file))
    spoken = np.concatenate([chunk.audio_int16_array for chunk in voice.synthesize(text)])
    frame = av.AudioFrame.from_ndarray(spoken[None] // 2, format="s16", layout="mono")
    frame.sample_rate = voice.config.sample_rate
    resampler = av.AudioResampler("s16", "mono", RATE)
    frames = resampler.resample(frame) + resampler.resample(None)
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    audible = np.flatnonzero(np.abs(samples) > 150)
    return samples[audible[0] : audible[-1]]


def main():
    pause = np.zeros(int(PAUSE_SECONDS * RATE), np.int16)
    parts, lines = [pause], []
    for voice_file, text in SCRIPT:
        start = sum(map(len, parts))
        parts += [speak(voice_file, text), pause]
        end = start + len(parts[-2])
        lines.append({"text": text, "start": round(start / RATE, 2), "end": round(end / RATE, 2)})
    with wave.open(str(ROOT / "src/earmark/data/river-road.wav"), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.concatenate(parts).tobytes())
    (ROOT / "tests/data/river-road-lines.json").write_text(json.dumps(lines, indent=1) + "\n")


if __name__ == "__main__":
    main()
