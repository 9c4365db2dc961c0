"""Kim's regulariser: after each step, a column of the output matrix that is too long is shrunk."""

from dataclasses import dataclass

import tensorflow.compat.v1 as tf

from textcnn_v1.hooks import Hook, Run


@dataclass
class MaxNorm(Hook):
    max_norm: float = 0.0

    def begin(self, run: Run) -> None:
        matrix = run.cnn.variables[run.cnn.names.output]
        with tf.control_dependencies([run.train_op]):
            capped = tf.clip_by_norm(matrix.read_value(), self.max_norm, [0])
            run.train_op = tf.assign(matrix, capped).op
