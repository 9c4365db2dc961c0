"""Stopping once neither the dev score nor the dev loss sets new records."""

import math
from dataclasses import dataclass

from textcnn_v1.errors import require
from textcnn_v1.hooks import Hook, Run

EVALUATIONS_PER_EPOCH = 2  # Unless `evaluate_every` is given.
SHORTEST_INTERVAL = 50
LEAST_GAIN = 0.01  # Of the error or the loss. Averaged weights go on making smaller ones for long.


@dataclass
class EarlyStopping(Hook):
    patience: int = 0  # Evaluations without a record. A given number of `steps` overrides it.

    def __post_init__(self) -> None:
        require(self, "patience", isinstance(self.patience, int), "a whole number")

    def begin(self, run: Run) -> None:
        often = max(run.steps_per_epoch // EVALUATIONS_PER_EPOCH, SHORTEST_INTERVAL)
        run.evaluate_every = run.data.config.evaluate_every or often
        self.after_save(run)

    def after_save(self, run: Run) -> None:
        if not run.data.config.steps:
            errors = [1 - e.dev_score for e in run.history.evaluations]
            losses = [round(e.dev_loss, 3) for e in run.history.evaluations]
            record = max(_last_record(errors), _last_record(losses))
            run.expected_end = min(run.last_step, (record + self.patience) * run.evaluate_every)
            if len(errors) - record >= self.patience:
                run.stalled, run.last_step = True, run.step


def _last_record(values: list[float]) -> int:
    """Its place, counted from 1."""
    place, lowest = 0, math.inf
    for i, value in enumerate(values, 1):
        if value < (1 - LEAST_GAIN) * lowest:
            place, lowest = i, value
    return place
