"""A network of a user's own, with a variable of each kind, and dropout."""

import tensorflow.compat.v1 as tf


def mine(embedded, is_training):
    filters = tf.get_variable("filters", [3, embedded.shape[2], 12])
    scale = tf.Variable(tf.random_uniform([12], 0.5, 1), name="scale")
    conv = tf.nn.conv1d(embedded, filters, 2, "SAME") * scale
    dropped = tf.nn.dropout(conv, rate=0.1 * tf.cast(is_training, tf.float32))
    return tf.reduce_mean(tf.tanh(dropped), 1)
