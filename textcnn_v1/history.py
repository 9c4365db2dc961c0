"""What a run has measured so far. This is the run folder's metrics.json."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Evaluation:
    step: int
    train_loss: float  # Of the batches since the evaluation before, with dropout on.
    train_accuracy: float
    dev_loss: float
    dev_accuracy: float  # In multi-label data, the share of texts with every label right.
    dev_score: float  # What picks the best step: accuracy, or micro F1 in multi-label data.
    threshold: float  # The probability from which a label counts, in multi-label data.


@dataclass
class History:
    step: int  # Of the newest checkpoint.
    seconds: float
    evaluations: list[Evaluation]
    other_saves: list[int] = field(default_factory=list)  # Steps saved with no evaluation.

    @property
    def best(self) -> Evaluation | None:
        """The highest dev score; the later one on a tie."""
        return max(self.evaluations, key=lambda e: (e.dev_score, e.step), default=None)

    @property
    def best_step(self) -> int:
        return self.best.step if self.best else self.step

    def at(self, step: int) -> Evaluation | None:
        return next((e for e in reversed(self.evaluations) if e.step == step), None)
