"""A second loss, on the sum of a text's embeddings, so that every word of it has a gradient.

The maximum teaches only the words that win it. This head is a fixed random matrix, and is no
part of the saved model.
"""

from dataclasses import dataclass

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.config import Sized
from textcnn_v1.graph.fast import segment_sqrt_n
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.model import measure

SCALE = 0.1  # Of the head's weights.


@dataclass
class AuxiliaryLoss(Hook):
    auxiliary_loss: float = 0.0  # Its weight beside the network's loss.
    order = 15  # It reads the rows with their n-grams.

    def before_build(self, run: Run) -> None:
        embed = run.parts["embed"]

        def noted(ids: tf.Tensor, config: Sized) -> tf.Tensor:
            self.ids, self.rows = tf.reshape(ids, [-1]), embed(ids, config)
            return self.rows

        run.parts["embed"] = noted

    def after_build(self, run: Run) -> None:
        cnn, config, size = run.cnn, run.cnn.config, self.rows.shape[-1]
        # The fast form looks each id up once, so a token's row is found by its id.
        places = tf.unsorted_segment_max(tf.range(tf.size(self.ids)), self.ids, config.vocab_size)
        found = tf.cast(tf.where(tf.reshape(cnn.input_x, [-1]) > 0)[:, 0], tf.int32)  # [T]
        places = tf.gather(places, tf.gather(tf.reshape(cnn.input_x, [-1]), found))
        rows, texts = tf.reshape(self.rows, [-1, size]), found // config.sequence_length
        sums = segment_sqrt_n(rows, places, texts, tf.shape(cnn.input_x)[0])  # [B, E]
        head = np.random.default_rng(config.seed).normal(0, SCALE, (size, config.num_classes))
        error, _ = measure(
            tf.matmul(sums, head.astype(np.float32)), cnn.input_y, config.multi_label
        )
        run.error += self.auxiliary_loss * error
