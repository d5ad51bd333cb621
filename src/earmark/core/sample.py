"""The synthetic recording that ships with Earmark, to try it on and to calibrate int8 graphs."""

import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

DATA = Path(__file__).parents[1] / "data"
SAMPLE = DATA / "river-road.wav"
SAMPLE_OPENING = (
    "Tell me what happened on the river road. It rained for three days, and the water rose above "
    "the old mill. On Tuesday the district engineer closed the bridge because one pillar had "
    "cracked. Where are people staying now? About forty families are sleeping"
)
SAMPLE_RATE = 16_000


def sample_audio() -> NDArray[np.float32]:
    with wave.open(str(SAMPLE)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
    return np.asarray(samples / 32768, np.float32)
