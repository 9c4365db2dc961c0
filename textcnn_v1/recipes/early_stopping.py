"""Stopping once neither the dev score nor the dev loss sets new records."""

from dataclasses import dataclass

from textcnn_v1.errors import require
from textcnn_v1.hooks import Hook, Run

EVALUATIONS_PER_EPOCH = 2  # Unless `evaluate_every` is given.
SHORTEST_INTERVAL = 25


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
            scores = [e.dev_score for e in run.history.evaluations]
            losses = [round(e.dev_loss, 3) for e in run.history.evaluations]
            record = max(scores.index(max(scores)), losses.index(min(losses))) + 1 if scores else 0
            run.stop |= len(scores) - record >= self.patience
            run.expected_end = min(run.last_step, (record + self.patience) * run.evaluate_every)
