"""Writing ONNX graphs whose matrix products run in int8, or that run in half precision.

Activations are matrices with one row for each frame or token. docs/design.md explains the two
ways in which they are quantised.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from numpy.typing import DTypeLike, NDArray
from onnx import helper, numpy_helper

from earmark.core.arrays import Floats
from earmark.models.graphs.weights import Dense, Norm
from earmark.models.sessions import Session

Operand = str | int | float | Sequence[int] | NDArray[Any] | np.generic
Spread = tuple[Floats, Floats]  # the mean and standard deviation of each channel
Describe = Callable[["Graph"], Sequence[str]]

CONTRIB_OPS = {
    "DynamicQuantizeLSTM",
    "DynamicQuantizeMatMul",
    "MatMulIntegerToFloat",
    "MultiHeadAttention",
    "QuickGelu",
    "Gelu",
    "FusedMatMul",
}
# It is optional, but without it ONNX Runtime 1.23, the last for Intel Macs, crashes or saturates.
WEIGHT_ZERO = np.int8(0)
INLINE_BYTES = 16_384
# Weights start on a boundary that every system can map into memory.
ALIGNMENT = 65_536
# SiLU and GELU never fall below this, so a few of the 256 levels cover their negative side.
LOWEST_ACTIVATION = -0.2785
NEGATIVE_LEVELS = 48


class Graph:
    """A graph being written. Large weights go to disk as they arrive."""

    def __init__(
        self, store: BinaryIO, int8: bool, spreads: Sequence[Spread] = (), half: bool = False
    ) -> None:
        self.half = half
        # In int8, the pieces of a batch would share a scale, and so change each other's results.
        self.is_batched = not int8
        self.real = np.float16 if half else np.float32
        self._store = store
        self._int8 = int8
        self.top_level = 127  # of the weights of products
        self._spreads = spreads
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []
        self.watched: list[str] = []  # the values whose spreads are measured, in order

    def input(self, name: str, dtype: DTypeLike, *shape: int | None) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element, shape))
        return name

    def from_float32(self, x: str) -> str:
        return self.op("Cast", x, to=onnx.TensorProto.FLOAT16) if self.half else x

    def to_float32(self, x: str) -> str:
        return self.op("Cast", x, to=onnx.TensorProto.FLOAT) if self.half else x

    def constant(self, value: Operand) -> str:
        if isinstance(value, str):
            return value
        array = np.asarray(value)
        if array.dtype.kind == "f":
            array = array.astype(self.real, copy=False)
        name = f"c{len(self._constants)}"
        if array.nbytes <= INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        offset = self._store.seek(-(-self._store.tell() // ALIGNMENT) * ALIGNMENT)
        self._store.write(np.ascontiguousarray(array).data)
        tensor = onnx.TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=onnx.TensorProto.EXTERNAL,
        )
        place = {"location": Path(self._store.name).name, "offset": offset, "length": array.nbytes}
        for key, entry in place.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._constants.append(tensor)
        return name

    def ops(self, kind: str, count: int, *inputs: Operand, **attributes: Any) -> list[str]:
        """Add a node with `count` outputs."""
        name = f"{kind}{len(self._nodes)}"
        outputs = [f"{name}.{number}" for number in range(count)]
        domain = "com.microsoft" if kind in CONTRIB_OPS else ""
        operands = [self.constant(operand) for operand in inputs]
        self._nodes.append(
            helper.make_node(kind, operands, outputs, name, None, domain, **attributes)
        )
        return outputs

    def op(self, kind: str, *inputs: Operand, **attributes: Any) -> str:
        return self.ops(kind, 1, *inputs, **attributes)[0]

    def split(self, x: str, parts: int) -> list[str]:
        return self.ops("Split", parts, x, axis=-1, num_outputs=parts)

    def norm(self, x: str, norm: Norm) -> str:
        return self.op("LayerNormalization", x, norm.gain, norm.bias, epsilon=norm.epsilon)

    def silu(self, x: str) -> str:
        return self.op("QuickGelu", x, alpha=1.0)

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x)

    def lookup(self, table: Floats, ids: str) -> str:
        """Rows of an embedding table."""
        if not self._int8:
            return self.op("Gather", table, ids)
        levels, steps = _quantise(table)
        rows = self.op("Cast", self.op("Gather", levels, ids), to=onnx.TensorProto.FLOAT)
        return self.op("Mul", rows, self.op("Gather", steps[:, None], ids))

    def exact_linear(self, x: str, layer: Dense) -> str:
        return self._biased(self.op("MatMul", x, layer.weight.T), layer)

    def linear(self, x: str, layer: Dense) -> str:
        """A product whose input is quantised with one scale."""
        if not self._int8:
            return self.exact_linear(x, layer)
        levels, steps = _quantise(layer.weight, self.top_level)
        bias: list[Operand] = [layer.bias] if layer.bias.any() else []
        return self.op("DynamicQuantizeMatMul", x, levels.T, steps, WEIGHT_ZERO, *bias)

    def normed_linear(self, x: str, norm: Norm, layer: Dense) -> str:
        """Layer normalisation, then a product, with outlying channels evened out for free."""
        if self._spreads:
            norm, layer = _even_out(norm, layer, self._spreads[len(self.watched)])
        self.watched.append(self.norm(x, norm))
        return self.linear(self.watched[-1], layer)

    def feed_forward(
        self, x: str, norm: Norm, widen: Dense, activation: Callable[[str], str], narrow: Dense
    ) -> str:
        """A normalised two-layer block, without the units that died in training."""
        if self._spreads:
            live = _live_units(self._spreads[len(self.watched) + 1], narrow)
            widen = Dense(widen.weight[live], widen.bias[live])
            narrow = Dense(narrow.weight[:, live], narrow.bias)
        wide = self.normed_linear(x, norm, widen)
        self.watched.append(wide)
        return self.activated_linear(activation(wide), narrow)

    def activated_linear(self, x: str, layer: Dense) -> str:
        """A product after SiLU or GELU, whose peaks differ so much that each row gets a scale."""
        if not self._int8:
            return self.exact_linear(x, layer)
        levels, steps = _quantise(layer.weight, self.top_level)
        peak = self.op("ReduceMax", x, [1])
        step = self.op("Mul", peak, 1 / (255 - NEGATIVE_LEVELS))
        step = self.op("Max", step, -LOWEST_ACTIVATION / NEGATIVE_LEVELS)
        row_steps = self.op("Reshape", step, [-1])
        zero = np.uint8(NEGATIVE_LEVELS)
        zeros = self.op("Expand", zero, self.op("Shape", row_steps))
        quantised = self.op("QuantizeLinear", x, row_steps, zeros, axis=0)
        product = self.op(
            "MatMulIntegerToFloat", quantised, levels.T, 1.0, steps, zero, WEIGHT_ZERO
        )
        return self._biased(self.op("Mul", product, step), layer)

    def attend(self, query: str, key: str, value: str, heads: int, bias: str = "") -> str:
        """Attention within one sequence. The query is already scaled."""
        batched = [self.op("Unsqueeze", x, [0]) for x in (query, key, value)]
        if not self._int8:
            return self.op("Squeeze", self.attend_plainly(batched, heads, bias), [0])
        rest = ["", "", bias] if bias else []
        mixed = self.op("MultiHeadAttention", *batched, *rest, num_heads=heads, scale=1.0)
        return self.op("Squeeze", mixed, [0])

    def attend_plainly(self, parts: Sequence[str], heads: int, bias: str) -> str:
        """Of the query, key and value, each shaped (pieces, frames, width).

        On some devices WebGPU's fused attention is wrong by 1% to 40%.
        """
        query, key, value = (
            self.op("Transpose", self.op("Reshape", x, [0, 0, heads, -1]), perm=order)
            for x, order in zip(parts, ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]), strict=True)
        )
        scores = self.op("MatMul", query, key)
        weights = self.op("Softmax", self.op("Add", scores, bias) if bias else scores)
        mixed = self.op("Transpose", self.op("MatMul", weights, value), perm=[0, 2, 1, 3])
        return self.op("Reshape", mixed, [0, 0, -1])

    def depthwise(
        self, x: str, taps: Floats, bias: Floats, before: int, new_axes: Sequence[int] = (0, 1)
    ) -> str:
        """A convolution of each channel over time, with `before` of its taps in the past."""
        channels, size = taps.shape
        pads = [0, before, 0, size - 1 - before]
        # Only the 2-D depthwise kernel is vectorised. The runtime folds both transposes into it.
        x = self.op("Transpose", self.op("Unsqueeze", x, new_axes), perm=[0, 3, 1, 2])
        x = self.op("Conv", x, taps[:, None, None, :], bias, group=channels, pads=pads)
        return self.op("Reshape", self.op("Transpose", x, perm=[0, 2, 3, 1]), [-1, channels])

    def _biased(self, x: str, layer: Dense) -> str:
        return self.op("Add", x, layer.bias) if layer.bias.any() else x

    def save(self, path: Path, outputs: Sequence[str]) -> None:
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid("", 21), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), path)


def write_graph(
    path: Path,
    describe: Describe,
    int8: bool,
    examples: Iterable[dict[str, NDArray[Any]]] = (),
    half: bool = False,
) -> None:
    """Save the graph that `describe` lays out.

    For int8, a draft runs on any example inputs first to measure the spread of its activations.
    """

    def write(describe: Describe, spreads: Sequence[Spread] = ()) -> None:
        with path.with_suffix(".weights").open("wb") as store:
            graph = Graph(store, int8, spreads, half)
            graph.save(path, describe(graph))

    def draft(graph: Graph) -> list[str]:
        describe(graph)
        squares = [graph.op("Mul", x, x) for x in graph.watched]
        return [graph.op("ReduceMean", x, [0], keepdims=0) for x in graph.watched + squares]

    inputs = list(examples) if int8 else []
    if not inputs:
        return write(describe)
    write(draft)
    write(describe, _measure(Session(path), inputs))


def _measure(draft: Session, examples: list[dict[str, NDArray[Any]]]) -> list[Spread]:
    runs = [draft(**example) for example in examples]
    moments = [np.mean(moment, axis=0) for moment in zip(*runs, strict=True)]
    half = len(moments) // 2
    return [
        (mean, np.sqrt(np.maximum(square - mean**2, 1e-12)))
        for mean, square in zip(moments[:half], moments[half:], strict=True)
    ]


def _even_out(norm: Norm, layer: Dense, spread: Spread) -> tuple[Norm, Dense]:
    """The same function, with each channel centred and its range shared with the weights."""
    mean, deviation = spread
    # A channel that was quiet in the examples may not be quiet elsewhere.
    deviation = np.maximum(deviation, np.median(deviation))
    strength = np.sqrt(np.einsum("oi,oi->i", layer.weight, layer.weight))
    scale = np.sqrt(deviation / np.maximum(strength, strength.max() / 100))
    return (
        Norm(norm.gain / scale, (norm.bias - mean) / scale, norm.epsilon),
        Dense(layer.weight * scale, layer.bias + np.einsum("oi,i->o", layer.weight, mean)),
    )


def _live_units(spread: Spread, narrow: Dense) -> NDArray[np.intp]:
    """Leave out units that are far from ever firing and whose weights have withered.

    Both signs are needed: a unit with strong weights may fire only for one language.
    """
    mean, deviation = spread
    strength = np.sqrt(np.einsum("oi,oi->i", narrow.weight, narrow.weight))
    withered = strength < 0.75 * np.quantile(strength, 0.75)
    reach = np.where(withered, mean + 6 * deviation, np.inf)
    # The kernels work in blocks of 64, so a part of a block is no saving.
    count = -(-int((reach > -4).sum()) // 64) * 64
    return np.sort(np.argsort(-reach)[:count])


def _quantise(rows: Floats, top_level: int = 127) -> tuple[NDArray[np.int8], Floats]:
    """Symmetric levels, and the step of each row."""
    steps = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / top_level
    scaled = rows / steps[:, None]
    return np.rint(scaled, out=scaled).astype(np.int8), steps
