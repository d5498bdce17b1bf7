"""An exported network's products with its weights, in integers.

onnxruntime's own packers do not fit. One gives a whole batch one scale, so that a text's vector
would depend on the other texts. The other's kernels are slower than float32 on a CPU with no VNNI.
"""

from typing import Any

import numpy as np
import onnx_ir as ir
from onnxscript import rewriter

_LARGEST_INPUT, _ZERO = 127, 128
_LARGEST_WEIGHT = 63  # AVX2 adds two products in 16 bits, which larger weights would overflow


def _product(op: Any, inputs: Any, weights: Any) -> Any:
    return op.MatMul(inputs, weights)


def _is_stored(_: Any, weights: Any, **__: Any) -> bool:
    return weights.const_value is not None and len(weights.const_value.shape) == 2


def _integer_product(op: Any, inputs: Any, weights: Any) -> Any:
    """Each token's inputs have a scale of their own, and so has each column of the weights."""

    def constant(value: Any, kind: type = np.float32) -> Any:
        return op.Constant(value=ir.tensor(np.asarray(value, kind)))

    matrix = weights.const_value.numpy()
    steps = np.maximum(np.abs(matrix).max(0), 1e-12) / _LARGEST_WEIGHT
    codes = constant(np.rint(matrix / steps), np.int8)
    step, zero = constant(1 / _LARGEST_INPUT), constant(_ZERO, np.uint8)
    largest = op.Max(op.ReduceMax(op.Abs(inputs), constant([-1], np.int64)), constant(1e-12))
    rounded = op.QuantizeLinear(op.Div(inputs, largest), step, zero)
    product = op.MatMulIntegerToFloat(
        rounded, codes, step, constant(steps), zero, _domain="com.microsoft"
    )
    return op.Mul(product, largest)


def in_integers(model: Any) -> Any:
    rule = rewriter.pattern.RewriteRule(_product, _integer_product, _is_stored)
    return rewriter.rewrite(model, [rule])
