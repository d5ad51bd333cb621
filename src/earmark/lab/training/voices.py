"""The voice head: linear discriminant analysis of Parakeet's lower layers, on mixed voices."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from earmark.core import progress
from earmark.core.arrays import Floats
from earmark.core.files import write_bytes
from earmark.lab.data.mixed_voices import Mixed, Turn, mixed
from earmark.models.runtime import in_parallel
from earmark.recognition.networks import parakeet_encoder
from earmark.recognition.networks.parakeet import FRAME_SECONDS
from earmark.speakers.embeddings import Head

PASSES, DIMENSIONS = 1, 128
WINDOW_FRAMES, LEAST_FRAMES = 20, 8
# Added to each standardised channel's variance within a voice, which few clips measure poorly.
SHRINKAGE = 0.4


def turns_of(piece: Mixed) -> list[tuple[str, Floats]]:
    frames = parakeet_encoder.load().lower(piece.samples)
    return [
        (speaker, frames[round(start / FRAME_SECONDS) : round(end / FRAME_SECONDS)])
        for speaker, start, end in piece.turns
    ]


def _windows(turns: Iterable[tuple[str, Floats]]) -> Iterator[tuple[str, Floats]]:
    for speaker, frames in turns:
        if len(frames) >= LEAST_FRAMES:
            parts = np.array_split(frames, max(round(len(frames) / WINDOW_FRAMES), 1))
            yield from ((speaker, part.mean(0, np.float32)) for part in parts)


def fit(turns: Iterable[tuple[str, Floats]]) -> Head:
    speakers, rows = zip(*_windows(turns), strict=True)
    labels, windows = np.unique(speakers, return_inverse=True)[1], np.array(rows)
    mean, scale = windows.mean(0), windows.std(0)
    windows = (windows - mean) / scale
    centres = np.zeros((labels.max() + 1, len(mean)), np.float32)
    np.add.at(centres, labels, windows / np.bincount(labels)[labels, None])
    residuals = windows - centres[labels]
    within = residuals.T @ residuals / (len(windows) - len(centres))
    whitening = np.linalg.inv(np.linalg.cholesky(within + SHRINKAGE * np.eye(len(mean))))
    whitened = centres @ whitening.T
    directions = np.linalg.eigh(whitened.T @ whitened)[1][:, ::-1][:, :DIMENSIONS]
    return Head(mean, (directions.T @ whitening / scale).astype(np.float32))


def write(head: Head, path: Path, credit: str) -> None:
    tensors = {name: np.ascontiguousarray(own) for name, own in head._asdict().items()}
    write_bytes(path, save(tensors, {"trained on": credit}))


def train(clips: Sequence[Turn]) -> Head:
    pieces = chain.from_iterable(mixed(clips, seed) for seed in range(PASSES))
    return fit(chain.from_iterable(progress.each("Encoding voices", in_parallel(turns_of, pieces))))
