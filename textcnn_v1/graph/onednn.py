"""Keeping oneDNN's kernels out of training.

TensorFlow turns oneDNN on or off when it is imported, by processor and environment, and no session
can choose. So we write the ops in forms that oneDNN leaves alone.

* Its two `conv2d` gradients take 60 to 100 times as long for filters as wide as their input.
  It skips explicit padding, and explicit zero padding is the same as VALID.
* Its matrix products round differently, so one seed would give two models. It skips
  BatchMatMulV3, which on two matrices is TensorFlow's own MatMul.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import tensorflow.compat.v1 as tf

_GRADIENT = "TextCNNConv2D"


@tf.RegisterGradient(_GRADIENT)
def _conv_gradient(op: tf.Operation, upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    image, filters = op.inputs
    kept = ("strides", "padding", "explicit_paddings", "data_format", "dilations")
    same = {"out_backprop": upstream, **{name: op.get_attr(name) for name in kept}}
    if same["padding"] == b"VALID":
        same |= {"padding": "EXPLICIT", "explicit_paddings": [0] * 8}
    return (
        tf.raw_ops.Conv2DBackpropInput(input_sizes=tf.shape(image), filter=filters, **same),
        tf.raw_ops.Conv2DBackpropFilter(input=image, filter_sizes=tf.shape(filters), **same),
    )


def plain_conv_gradients() -> AbstractContextManager[None]:
    """Convolutions built in this context use TensorFlow's own gradient kernels."""
    return tf.get_default_graph().gradient_override_map({"Conv2D": _GRADIENT})


class PlainProductsGraph(tf.Graph):
    """Builds every MatMul, those of gradients too, as a BatchMatMulV3. TensorFlow 1.15 lacks it."""

    def _create_op_internal(
        self, op_type: str, inputs: Sequence[tf.Tensor], *args: Any, **kwargs: Any
    ) -> tf.Operation:
        if op_type != "MatMul":
            return super()._create_op_internal(op_type, inputs, *args, **kwargs)
        (a, b), attrs = inputs, kwargs["attrs"]
        flips = {"adj_x": attrs["transpose_a"].b, "adj_y": attrs["transpose_b"].b}
        return tf.raw_ops.BatchMatMulV3(x=a, y=b, Tout=a.dtype, name=kwargs["name"], **flips).op
