"""Scoring and saving moving averages of the weights, which predict better than the last step's."""

from dataclasses import dataclass

import tensorflow.compat.v1 as tf

from textcnn_v1.errors import require
from textcnn_v1.graph.optimizer import tables
from textcnn_v1.hooks import Hook, Run, SavedWeights


@dataclass
class MovingAverage(Hook):
    average_decay: float = 0.0  # What a step keeps of the average, late in a run.
    order = 20

    def __post_init__(self) -> None:
        require(self, "average_decay", self.average_decay < 1, "at least 0 and below 1")

    def begin(self, run: Run) -> None:
        cnn, step = run.cnn, tf.cast(run.global_step, tf.float32)
        self.elapsed = tf.placeholder(tf.float32, [])  # Steps.
        # The averages reach back about a third of the run, so they soon forget the initial values.
        rate = tf.maximum(1 - self.average_decay**self.elapsed, 3 * self.elapsed / (step + 2))
        values = {n: v for n, v in cnn.variables.items() if v.trainable and n not in tables(cnn)}
        # An embedding that does not decay settles by itself, and needs no average.
        if cnn.config.recipe.get("embedding_decay") and cnn.W.trainable:
            values[cnn.names.embedding] = cnn.W[: run.data.vocabulary.own_words]
        self.updates = []
        for name, value in (values | run.saved_as).items():
            run.saved_as[name] = average = SavedWeights.twin(name, value)
            self.updates.append(tf.assign_sub(average, rate * (average - value)).op)

    def after_step(self, run: Run) -> None:
        if steps := run.sweep():
            run.session.run(self.updates, {self.elapsed: steps})
