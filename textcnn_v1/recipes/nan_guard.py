"""Stopping before NaN or infinity is kept. Saver would write it without a word."""

import math
from dataclasses import dataclass

import tensorflow.compat.v1 as tf

from textcnn_v1.errors import TextCNNError
from textcnn_v1.hooks import Hook, Run


@dataclass
class NanGuard(Hook):
    order = 1000  # The last to see the weights, and the first to see the dev loss.

    def begin(self, run: Run) -> None:
        self.finite = [tf.reduce_all(tf.is_finite(v)) for v in run.cnn.variables.values()]

    def after_step(self, run: Run) -> None:
        self._require(run, math.isfinite(run.loss))

    def before_save(self, run: Run) -> None:
        self._require(run, all(run.session.run(self.finite)))

    def after_save(self, run: Run) -> None:
        self._require(run, all(math.isfinite(e.dev_loss) for e in run.history.evaluations[-1:]))

    def _require(self, run: Run, finite: bool) -> None:
        if not finite:
            raise TextCNNError(
                f"Training diverged: the loss or a weight is NaN or infinite at step {run.step:,}. "
                "Checkpoints from before it are intact. Try a lower `learning_rate`."
            )
