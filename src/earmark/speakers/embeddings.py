"""Voice vectors, from a lower layer of Parakeet's encoder."""

from base64 import b64decode, b64encode
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from earmark.audio.pieces import FRAME_SECONDS, VAD_ONSET, Piece
from earmark.core.arrays import Floats
from earmark.models.catalogue import VOICE_HEAD
from earmark.models.runtime import loaded
from earmark.models.store import shipped
from earmark.recognition.decoding.biasing import UNBIASED, Biasing
from earmark.recognition.networks import parakeet_encoder

# A vector stands for two of the encoder's frames.
FRAMES_EACH, STEP_SECONDS = 2, 0.16


class Head(NamedTuple):
    """`projection` has a row for each direction in which voices differ more than their words do."""

    mean: Floats
    projection: Floats


@loaded
def _read(path: Path) -> Head:
    return Head(**{name: own.astype(np.float32) for name, own in load_file(path).items()})


def head() -> Head:
    return _read(shipped(VOICE_HEAD))


class Track(NamedTuple):
    """A vector for each step of speech, and the time of its middle."""

    times: NDArray[np.float64]
    vectors: NDArray[np.float16]

    @classmethod
    def joined(cls, tracks: Iterable["Track"]) -> Self:
        nothing = np.zeros(0), np.zeros((0, len(head().projection)), np.float16)
        times, vectors = map(np.concatenate, zip(nothing, *tracks, strict=True))
        order = np.argsort(times, kind="stable")
        return cls(times[order], vectors[order])

    def as_row(self) -> list[Any]:
        """In a form that JSON can hold."""
        return [self.times.round(3).tolist(), b64encode(self.vectors.astype("<f2").data).decode()]

    @classmethod
    def of_row(cls, times: list[float], vectors: str) -> Self:
        shape = len(times), len(head().projection)
        return cls(np.array(times, float), np.frombuffer(b64decode(vectors), "<f2").reshape(shape))


def track_of(piece: Piece, biasing: Biasing = UNBIASED) -> Track:
    """If `biasing` remembers this piece from its recognition, nothing is encoded again."""
    frames = biasing.encoded(parakeet_encoder.load().lower, piece.samples)
    steps = len(frames) // FRAMES_EACH
    pooled = frames[: steps * FRAMES_EACH].reshape(steps, FRAMES_EACH, frames.shape[1]).mean(1)
    middles = ((np.arange(steps) + 0.5) * STEP_SECONDS / FRAME_SECONDS).astype(int)
    middles = middles.clip(max=len(piece) - 1)
    is_speech = piece.speech[middles] > VAD_ONSET
    # einsum stays on its thread; BLAS would start others.
    vectors = np.einsum("sd,vd->sv", pooled[is_speech] - head().mean, head().projection)
    return Track((piece.places[middles[is_speech]] + 0.5) * FRAME_SECONDS, vectors.astype("f2"))


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9)
    return scaled
