"""Pulling the embedding back, so that a word keeps only what the data goes on confirming.

A row is pulled to its pretrained vector, or to zero if it has none.
"""

import tensorflow.compat.v1 as tf

from textcnn_v1.graph.sharing import PIECES
from textcnn_v1.model import TextCNN

ANCHOR = "embedding/anchor"
FASTEST = 1.6  # However high the learning rate, an epoch keeps exp(-1.6), a fifth.


def build_decay(net: TextCNN, epochs: tf.Tensor) -> tf.Operation:
    """This touches whole tables, so it is done for many steps at once: `epochs` of them."""
    config = net.config
    if not (config.embedding_decay and net.W.trainable):
        return tf.no_op()
    lost = 1 - tf.exp(-min(config.embedding_decay * config.learning_rate, FASTEST) * epochs)
    learnt = net.W[: config.own_words]
    if config.vectors:
        zeros = tf.zeros_initializer()
        learnt -= tf.get_variable(ANCHOR, learnt.shape, initializer=zeros, trainable=False)
    updates = [tf.scatter_sub(net.W, tf.range(learnt.shape[0]), lost * learnt)]
    if (pieces := net.variables.get(PIECES)) is not None:
        updates.append(tf.assign_sub(pieces, lost * pieces))
    return tf.group(updates)
