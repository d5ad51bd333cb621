"""Write the one-product graph that tells whether a CPU's int8 sums saturate."""

from pathlib import Path

import onnx
import onnx.parser

PROBE = """
<ir_version: 10, opset_import: ["": 21]>
probe (uint8[8, 64] a, int8[64, 16] b) => (int32[8, 16] product) { product = MatMulInteger(a, b) }
"""

if __name__ == "__main__":
    target = Path(__file__).parent.parent / "src/earmark/data/saturation_probe.onnx"
    onnx.save(onnx.parser.parse_model(PROBE), target)
