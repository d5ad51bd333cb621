"""Several pieces in one call, padded to one length.

Their rows follow each other, so only the steps that look across frames need to know of it.
"""

import numpy as np

from earmark.core.arrays import Floats
from earmark.models.graphs.graph import Graph

# As a score, this gets no attention at all, and it is still far from the limit of half precision.
UNSEEN = -10_000.0


class Batch:
    """Adds the input `mask`, with a row for each piece: 1 for its frames and 0 for its padding."""

    def __init__(self, g: Graph, width: int) -> None:
        self._g, self._width = g, width
        mask = g.input("mask", np.float32, None, None)
        self.length = g.op("Shape", mask, start=1)
        self._by_piece = g.op("Concat", g.op("Shape", mask), [width], axis=0)
        mask = g.from_float32(mask)
        self._kept = g.op("Unsqueeze", mask, [2])
        self._unseen = g.op("Unsqueeze", g.op("Mul", g.op("Sub", 1.0, mask), UNSEEN), [1, 2])

    def attend(self, query: str, key: str, value: str, heads: int, bias: str) -> str:
        g = self._g
        parts = [g.op("Reshape", x, self._by_piece) for x in (query, key, value)]
        mixed = g.attend_plainly(parts, heads, g.op("Add", bias, self._unseen))
        return g.op("Reshape", mixed, [-1, self._width])

    def depthwise(self, x: str, taps: Floats, bias: Floats, before: int) -> str:
        g = self._g
        x = g.op("Mul", g.op("Reshape", x, self._by_piece), self._kept)
        return g.depthwise(x, taps, bias, before, new_axes=[1])
