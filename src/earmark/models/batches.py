"""Running a graph that takes a batch of pieces, for callers that have one piece each."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np

from earmark.core.arrays import Floats

# In frames. With few shapes, a GPU reuses its buffers and its compiled kernels.
LENGTHS = (32, 64, 128, 192, 288, 384)
# The largest array of a batch then has 50 MB. WebGPU promises to bind 128 MiB.
MOST_ROWS = 2048

Run = Callable[..., list[Any]]


def together(run: Run, pieces: Sequence[Floats], length: int) -> list[list[Floats]]:
    """The outputs of each piece."""
    # Copies of a real frame are no more likely to overflow than it is.
    padded = [np.pad(own, [(0, length - len(own)), (0, 0)], "edge") for own in pieces]
    mask = np.array([np.arange(length) < len(own) for own in pieces], np.float32)
    outputs = run(frames=np.concatenate(padded), mask=mask)
    return [
        [rows[number * length :][: len(own)].copy() for rows in outputs]
        for number, own in enumerate(pieces)
    ]


def alone(run: Run, frames: Floats) -> list[Floats]:
    return together(run, [frames], len(frames))[0]


class _Request(NamedTuple):
    frames: Floats
    length: int
    outputs: Future[list[Floats]]


class Batcher:
    """Pieces that arrive while the GPU is busy go in one call, so none waits for company."""

    def __init__(self, run: Run, turn: AbstractContextManager[object]) -> None:
        self._run, self._turn = run, turn
        self._waiting: list[_Request] = []

    def __call__(self, frames: Floats) -> list[Floats]:
        length = next((own for own in LENGTHS if own >= len(frames)), len(frames))
        request = _Request(frames, length, Future())
        self._waiting.append(request)
        with self._turn:
            while not request.outputs.done():
                self._serve(length)
        return request.outputs.result()

    def _serve(self, length: int) -> None:
        # Other threads only append, so these places stay good.
        places = [at for at, own in enumerate(self._waiting) if own.length == length]
        batch = [self._waiting.pop(at) for at in reversed(places[: max(MOST_ROWS // length, 1)])]
        try:
            found = together(self._run, [own.frames for own in batch], length)
        except BaseException as error:
            for own in batch:
                own.outputs.set_exception(error)
        else:
            for own, outputs in zip(batch, found, strict=True):
                own.outputs.set_result(outputs)
