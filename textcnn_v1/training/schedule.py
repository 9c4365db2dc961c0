"""Which examples each step sees, when to evaluate and when to stop."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np

from textcnn_v1.data.prepare import Prepared
from textcnn_v1.data.splits import epoch_orders
from textcnn_v1.storage.history import History

# With early stopping and no `evaluate_every`.
EVALUATIONS_PER_EPOCH = 2
SHORTEST_INTERVAL = 25


class Schedule:
    def __init__(self, data: Prepared) -> None:
        self.data, self.config = data, data.config
        self.per_epoch = math.ceil(len(data.train) / self.config.batch_size)
        self.steps = self.config.steps or self.config.epochs * self.per_epoch
        self.patience = None if self.config.steps else self.config.patience
        often = max(self.per_epoch // EVALUATIONS_PER_EPOCH, SHORTEST_INTERVAL)
        usual = often if self.config.patience else self.per_epoch
        self.interval = self.config.evaluate_every or usual

    def evaluates(self, step: int) -> bool:
        return step % self.interval == 0 or step == self.steps

    def stops(self, history: History) -> bool:
        stalled = self.patience is not None and history.stalled_for() >= self.patience
        return stalled or history.step >= self.steps

    def expected_end(self, history: History) -> int:
        """The last step, if the dev data shows no more progress."""
        if self.patience is None:
            return self.steps
        evaluations = len(history.evaluations) + self.patience - history.stalled_for()
        return min(self.steps, evaluations * self.interval)

    def batches(self, done: int) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Step number, ids and targets, from step `done + 1`. They follow from the seed alone."""
        config, train, size = self.config, self.data.train, self.config.batch_size
        orders = epoch_orders(config, len(train), len(self.data.dev))
        rows = (order[i : i + size] for order in orders for i in range(0, len(order), size))
        for step, batch in enumerate(islice(rows, done, self.steps), done + 1):
            ids = train.ids[batch]
            if config.word_dropout or config.rare_dropout:
                noise = np.random.default_rng([config.seed, 2, step]).random(ids.shape)
                ids[noise < self._dropout_chances[ids]] = self.data.vocabulary.unknown_id or 0
            yield step, ids, train.targets[batch]

    @cached_property
    def _dropout_chances(self) -> np.ndarray:
        """How often each id is made unknown. Rare words are the easiest to learn by heart."""
        config, ids = self.config, self.data.train.ids
        counts = np.bincount(ids[ids > 0], minlength=1)
        rare = config.rare_dropout / (config.rare_dropout + counts.clip(1))
        return np.where(counts > 0, config.word_dropout + rare, 0)
