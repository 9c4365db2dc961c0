"""Pulling the embedding back, so that a word keeps only what the data goes on confirming.

A row is pulled to its pretrained vector, or to zero if it has none.
"""

from dataclasses import dataclass

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.graph.optimizer import tables
from textcnn_v1.graph.sessions import assign
from textcnn_v1.hooks import Hook, Run

ANCHOR = "embedding/anchor"
FASTEST = 1.6  # However high the learning rate, an epoch keeps exp(-1.6), a fifth.


@dataclass
class EmbeddingDecay(Hook):
    embedding_decay: float = 0.0  # At d, an epoch keeps exp(-d * learning_rate) of each row.
    order = 30

    def begin(self, run: Run) -> None:
        cnn, config = run.cnn, run.cnn.config
        self.elapsed = tf.placeholder(tf.float32, [])  # Steps.
        rate = min(self.embedding_decay * config.learning_rate, FASTEST)
        lost = 1 - tf.exp(-rate * (self.elapsed / run.epoch))
        self.updates, self.anchor = [], None
        for table in tables(cnn).values():
            if table is cnn.W and config.vectors:
                own, zeros = table[: run.data.vocabulary.own_words], tf.zeros_initializer()
                self.anchor = tf.get_variable(ANCHOR, own.shape, tf.float32, zeros, trainable=False)
                update = tf.scatter_sub(table, tf.range(own.shape[0]), lost * (own - self.anchor))
            else:  # table -= lost * table, with no copy of it.
                update = tf.raw_ops.ApplyGradientDescent(var=table, alpha=lost, delta=table)
            self.updates.append(update.op)

    def after_create_session(self, run: Run) -> None:
        if self.anchor is not None and (vectors := run.data.vectors):
            rows = np.zeros(run.cnn.W.shape, np.float32)
            rows[vectors.ids] = vectors.values
            assign(run.session, {ANCHOR: self.anchor}, {ANCHOR: rows[: self.anchor.shape[0]]})

    def after_step(self, run: Run) -> None:
        if steps := run.sweep():
            run.session.run(self.updates, {self.elapsed: steps})
