"""A moving average of the weights, which predicts better than the weights themselves."""

from typing import NamedTuple

import tensorflow.compat.v1 as tf

from textcnn_v1.graph.model import TextCNN

AVERAGE_EVERY = 5  # Steps. An update touches the whole embedding, so it is not made at each.
SUFFIX = "/live"


class Average(NamedTuple):
    update: tf.Operation
    swap: tf.Operation  # Exchanges each weight with its average.


def build_average(net: TextCNN) -> Average:
    """Checkpoints are saved while swapped: the average under NAME, the weight under NAME/live."""
    step = tf.cast(net.global_step, tf.float32)
    # Early on the rate is higher, so that the initial values are soon forgotten.
    rate = tf.maximum(1 - net.config.average_decay**AVERAGE_EVERY, 1 / (1 + (step - 1) / 20))
    updates, swaps = [], []
    for name, weight in net.variables.items():
        if weight.trainable:
            other = tf.get_variable(
                name + SUFFIX, weight.shape, initializer=tf.zeros_initializer(), trainable=False
            )
            updates.append(
                tf.raw_ops.ApplyGradientDescent(var=other, alpha=rate, delta=other - weight)
            )
            copies = [tf.raw_ops.DeepCopy(x=variable) for variable in (weight, other)]
            with tf.control_dependencies(copies):
                swaps += [tf.assign(weight, copies[1]), tf.assign(other, copies[0])]
    return Average(tf.group(updates), tf.group(swaps))
