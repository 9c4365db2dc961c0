"""Letting "enjoyable" learn from "enjoyed", during training only.

A word's row is trained as the sum of its own and of vectors for its runs of letters. Each saved
model has those sums in its embedding, so it is the plain network again.
"""

from collections.abc import Callable

import tensorflow.compat.v1 as tf

from textcnn_v1.config import Config
from textcnn_v1.data.spelling import Spelling
from textcnn_v1.model import embed

PIECES = "embedding/pieces"


def with_spelling(spelling: Spelling, sharing: tf.Tensor) -> Callable:
    """`model.embed`, with the pieces' vectors added where `sharing` is 1."""

    def lookup(ids: tf.Tensor, config: Config) -> tf.Tensor:
        shape = [spelling.size, config.embedding_size]
        table = tf.get_variable("pieces", shape, initializer=tf.zeros_initializer())
        shared, own = shared_rows(table, spelling, tf.reshape(ids, [-1])), embed(ids, config)
        return own + tf.reshape(shared, tf.shape(own)) * sharing

    return lookup


def shared_rows(table: tf.Variable, spelling: Spelling, ids: tf.Tensor) -> tf.Tensor:
    """What the pieces add to each id's row [N, E]: their sum, over the root of their number."""
    pieces = tf.RaggedTensor.from_row_splits(spelling.pieces, spelling.starts, validate=False)
    own = tf.gather(pieces, ids)
    distinct, places = tf.unique(own.values)
    vectors = tf.gather(table, distinct)
    rows = own.value_rowids()
    return tf.sparse.segment_sqrt_n(vectors, places, rows, num_segments=tf.size(ids))
