"""A way round oneDNN's slow gradients for the literal convolution.

Where oneDNN is on, its two `conv2d` gradients take 60 to 100 times as long for filters as wide
as their input. It leaves explicit padding alone, and explicit zero padding is the same as VALID.
"""

from contextlib import AbstractContextManager

import tensorflow.compat.v1 as tf

_GRADIENT = "TextCNNConv2D"


@tf.RegisterGradient(_GRADIENT)
def _conv_gradient(op: tf.Operation, upstream: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    image, filters = op.inputs
    valid = {"strides": [1, 1, 1, 1], "padding": [[0, 0]] * 4}
    return (
        tf.nn.conv2d_backprop_input(tf.shape(image), filters, upstream, **valid),
        tf.nn.conv2d_backprop_filter(image, tf.shape(filters), upstream, **valid),
    )


def plain_conv_gradients() -> AbstractContextManager[None]:
    """Convolutions built in this context use TensorFlow's own gradient kernels."""
    return tf.get_default_graph().gradient_override_map({"Conv2D": _GRADIENT})
