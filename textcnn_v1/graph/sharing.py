"""Letting "enjoyable" learn from "enjoyed", during training only.

A word's row is trained as the sum of its own and of vectors for its runs of letters. Each saved
model has those sums in its embedding, so it is the plain network again.
"""

import tensorflow.compat.v1 as tf

from textcnn_v1.config import ZEROS
from textcnn_v1.data.spelling import Spelling
from textcnn_v1.graph.model import TextCNN

PIECES = "embedding/pieces"


def with_spelling(network: type[TextCNN], spelling: Spelling) -> type[TextCNN]:
    """`network`, whose lookups add the pieces' vectors while `is_training` is true."""

    class Sharing(network):  # type: ignore[valid-type, misc]
        def embed(self) -> None:
            self.variable(PIECES, [spelling.size, self.config.embedding_size], ZEROS)
            super().embed()

        def lookup(self, ids: tf.Tensor) -> tf.Tensor:
            shared = shared_rows(self, spelling, tf.reshape(ids, [-1]))
            own = super().lookup(ids)
            return own + tf.reshape(shared, tf.shape(own)) * tf.cast(self.is_training, tf.float32)

    return Sharing


def shared_rows(net: TextCNN, spelling: Spelling, ids: tf.Tensor) -> tf.Tensor:
    """What the pieces add to each id's row [N, E]: their sum, over the root of their number."""
    pieces = tf.RaggedTensor.from_row_splits(spelling.pieces, spelling.starts, validate=False)
    own = tf.gather(pieces, ids)
    distinct, places = tf.unique(own.values)
    vectors = tf.gather(net.variables[PIECES], distinct)
    rows = own.value_rowids()
    return tf.sparse.segment_sqrt_n(vectors, places, rows, num_segments=tf.size(ids))
