"""Drawing the texts of rare classes more often, or those classes are hardly ever predicted."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from textcnn_v1.hooks import Hook, Run


@dataclass
class Oversampling(Hook):
    oversampling: float = 0.0  # At p, a text whose rarest label n texts have is drawn as n**-p.
    order = 50  # Weights that the user gives take its place.

    def begin(self, run: Run) -> None:
        weights = run.data.train.targets.rarest_counts() ** -float(self.oversampling)
        run.batches = run.data.batches(run.step, _epochs(weights, run.data.config.seed))


def _epochs(weights: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    """Each has as many rows as the data, and each row as often as its weight says, within one."""
    for epoch in count():
        random = np.random.default_rng([seed, 1, epoch])
        order = random.permutation(len(weights))
        ends = np.cumsum(weights[order] / weights.mean())[:-1]
        drawn = np.searchsorted(ends, np.arange(len(weights)) + random.random())
        yield random.permutation(order[drawn])
