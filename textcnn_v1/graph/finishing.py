"""From the weights that training moves to the ones that predict, and back.

Those are moving averages, which predict better, and an embedding with its shared pieces added in.
Checkpoints are saved in the finished state, and hold each training weight under NAME/live.
"""

from typing import NamedTuple

import tensorflow.compat.v1 as tf

from textcnn_v1.data.spelling import Spelling
from textcnn_v1.graph.model import TextCNN
from textcnn_v1.graph.sharing import PIECES, shared_rows

AVERAGE_EVERY = 5  # Steps.


class Finishing(NamedTuple):
    average: tf.Operation  # Brings the averages up to date.
    finish: tf.Operation
    undo: tf.Operation


def build_finishing(net: TextCNN, spelling: Spelling | None) -> Finishing:
    step = tf.cast(net.global_step, tf.float32)
    # Early on the rate is higher, so that the initial values are soon forgotten.
    rate = tf.maximum(1 - net.config.average_decay**AVERAGE_EVERY, 1 / (1 + (step - 1) / 20))
    average, finish, undo = [], [], []
    for name, weight in net.variables.items():
        is_table = weight is net.W or name == PIECES  # Too large to average, and it gains nothing.
        if net.config.average_decay and weight.trainable and not is_table:
            other = _twin(name, weight)
            average.append(tf.assign_sub(other, rate * (other - weight)))
            copies = [tf.raw_ops.DeepCopy(x=variable) for variable in (weight, other)]
            with tf.control_dependencies(copies):
                swap = tf.group(tf.assign(weight, copies[1]), tf.assign(other, copies[0]))
            finish.append(swap)
            undo.append(swap)
    if spelling:
        live = _twin(net.names.embedding, net.W)
        shared = shared_rows(net, spelling, tf.range(net.config.vocab_size))
        with tf.control_dependencies([tf.assign(live, tf.raw_ops.DeepCopy(x=net.W))]):
            finish.append(tf.assign_add(net.W, shared))
        undo.append(tf.assign(net.W, tf.raw_ops.DeepCopy(x=live)))
    return Finishing(tf.group(average), tf.group(finish), tf.group(undo))


def _twin(name: str, weight: tf.Variable) -> tf.Variable:
    zeros = tf.zeros_initializer()
    return tf.get_variable(f"{name}/live", weight.shape, initializer=zeros, trainable=False)
