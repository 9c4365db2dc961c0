"""Initial values and dropout masks, drawn so that a run can be repeated and resumed."""

import zlib
from collections.abc import Callable

import tensorflow.compat.v1 as tf

from textcnn_v1.config import Start


def initializer(start: Start, name: str, seed: int | None) -> Callable[..., tf.Tensor]:
    """With a seed, a variable's values depend on its name and not on the ops built before it."""
    kind, scale = start
    if seed is not None:
        seed = zlib.crc32(f"{seed} {name}".encode())
    return {
        "constant": tf.constant_initializer(scale),
        "uniform": tf.random_uniform_initializer(-scale, scale, seed),
        "normal": tf.random_normal_initializer(0.0, scale, seed),
        "truncated": tf.truncated_normal_initializer(0.0, scale, seed),
        "glorot": tf.glorot_uniform_initializer(seed),
    }[kind]


def repeatable_dropout(x: tf.Tensor, keep_prob: tf.Tensor, seed: int, step: tf.Tensor) -> tf.Tensor:
    """`tf.nn.dropout` keeps a state that no checkpoint holds; this mask follows from the step."""
    noise = tf.random.stateless_uniform(tf.shape(x), tf.stack([seed, step]))
    return x * tf.cast(noise < keep_prob, x.dtype) / keep_prob
