"""Write the graph that tells whether a CPU's int8 products are right."""

import numpy as np
import onnx
from onnx.numpy_helper import from_array
from onnx.parser import parse_model

from earmark.models.kernels import COLUMNS, PROBE, WIDTH, probe_weights

# The two products that the models' graphs use, with constant weights as there.
GRAPH = f"""
<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>
probe (float[N, {WIDTH}] x) => (float[N, {COLUMNS}] dynamic, float[N, {COLUMNS}] fixed)
<float one = {{1}}, uint8 none = {{0}}, int8 first_zero = {{0}}, int8 second_zero = {{0}}> {{
    dynamic = com.microsoft.DynamicQuantizeMatMul(x, first, steps, first_zero)
    levels = QuantizeLinear(x, one, none)
    fixed = com.microsoft.MatMulIntegerToFloat(levels, second, one, steps, none, second_zero)
}}
"""

if __name__ == "__main__":
    model = parse_model(GRAPH)
    model.graph.initializer.extend(from_array(probe_weights(), n) for n in ("first", "second"))
    model.graph.initializer.append(from_array(np.ones(COLUMNS, np.float32), "steps"))
    onnx.save(model, PROBE)
