"""From the weights that training moves to the ones that predict, and back.

Those are moving averages, which predict better. The embedding's has its shared pieces added in.
Checkpoints are saved in the finished state, and hold each training weight under NAME/live.
"""

from typing import NamedTuple

import tensorflow.compat.v1 as tf

from textcnn_v1.data.spelling import Spelling
from textcnn_v1.graph.sharing import PIECES, shared_rows
from textcnn_v1.model import TextCNN


class Finishing(NamedTuple):
    average: tf.Operation  # Brings the averages up to date.
    swap: tf.Operation  # Exchanges them and the training weights.


def build_finishing(net: TextCNN, spelling: Spelling | None, elapsed: tf.Tensor) -> Finishing:
    """`elapsed` is the number of steps since the last `average`."""
    config, step = net.config, tf.cast(net.global_step, tf.float32)
    # The averages reach back about a third of the run, so they soon forget the initial values.
    rate = tf.maximum(1 - config.average_decay**elapsed, 3 * elapsed / (step + 2))

    values = {}
    for name, weight in net.variables.items():
        if config.average_decay and weight.trainable and name not in (net.names.embedding, PIECES):
            values[name] = weight
    # An embedding that does not decay settles by itself, and needs no average.
    if spelling or (config.average_decay and config.embedding_decay and net.W.trainable):
        own = net.W[: config.own_words]
        shared = (
            shared_rows(net.variables.get(PIECES), spelling, tf.range(own.shape[0]))
            if spelling
            else 0.0
        )
        values[net.names.embedding] = tf.ensure_shape(own + shared, own.shape)

    average, swap = [], []
    for name, value in values.items():
        weight, rows = net.variables[name], tf.range(value.shape[0])
        zeros = tf.zeros_initializer()
        other = tf.get_variable(f"{name}/live", value.shape, initializer=zeros, trainable=False)
        average.append(tf.assign_sub(other, rate * (other - value)))
        copies = [tf.gather(variable, rows) for variable in (weight, other)]
        with tf.control_dependencies(copies):
            swap += [tf.scatter_update(weight, rows, copies[1]), tf.assign(other, copies[0])]
    return Finishing(tf.group(average), tf.group(swap))
