"""Measuring batch norm's statistics before each save: their moving averages lag far behind."""

from dataclasses import dataclass

import numpy as np

from textcnn_v1.graph.sessions import assign, batch_slices
from textcnn_v1.hooks import Hook, Run

TEXTS = 1024
TOKENS = 32_768  # Of long texts, fewer will do.


@dataclass
class BatchStatistics(Hook):
    order = 300  # For the weights that are saved.

    def begin(self, run: Run) -> None:
        """Finds the batch's moment behind each `tf.where(is_training, moment, moving)`."""
        moving = {variable.value().op: name for name, variable in run.cnn.variables.items()}
        switches = (op.inputs for op in run.cnn.is_training.consumers() if op.type == "Select")
        self.moments = {moving[other.op]: x for _, x, other in switches if other.op in moving}
        pairs = ((name, name.replace("_mean", "_variance")) for name in self.moments)
        self.pairs = [(a, b) for a, b in pairs if a != b and b in self.moments]
        rows = np.random.default_rng(0).permutation(len(run.data.train))[:TEXTS]
        lengths = np.count_nonzero(run.data.train.ids[rows], axis=1)
        gap = int(lengths.sum()) // TOKENS
        if gap > 1:  # Padding counts, so keep each length's share.
            rows = rows[np.argsort(lengths, kind="stable")][min(gap, len(rows)) // 2 :: gap]
        self.ids = run.data.train.ids[rows]

    def before_save(self, run: Run) -> None:
        if not self.pairs:
            return
        cnn = run.cnn
        batches = [self.ids[part] for part in batch_slices(cnn.config, len(self.ids))]
        moments = [run.session.run(self.moments, {cnn.input_x: batch}) for batch in batches]
        sizes, measured = list(map(len, batches)), {}
        for pair in self.pairs:
            means, variances = (np.array([batch[name] for batch in moments]) for name in pair)
            measured[pair[0]] = mean = np.average(means, 0, sizes)
            measured[pair[1]] = np.average(variances + (means - mean) ** 2, 0, sizes)
        assign(run.session, {name: cnn.variables[name] for name in measured}, measured)
