"""The classic loop: step, evaluate now and then, keep the best."""

import math
import time
from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from textcnn_v1.errors import TextCNNError
from textcnn_v1.storage.history import Evaluation, History
from textcnn_v1.training.keepers import Keeper
from textcnn_v1.training.schedule import Schedule
from textcnn_v1.training.trainer import StepResult, Trainer


class Status(NamedTuple):
    step: int
    expected_end: int
    loss: float
    accuracy: float
    evaluation: Evaluation | None  # If this step had one.


type Watcher = Callable[[Status], None]


def run_loop(
    trainer: Trainer,
    keeper: Keeper,
    history: History,
    watch: Watcher | None = None,
    interrupted: Callable[[], bool] = lambda: False,
    checkpoint_every: int | None = None,
) -> None:
    """Train on from `history`, and add to it. Every evaluation comes with a checkpoint."""
    schedule = Schedule(trainer.data)
    if schedule.stops(history):
        return
    started = time.perf_counter() - history.seconds
    expected_end = schedule.expected_end(history)
    recent: list[StepResult] = []

    for step, ids, targets in schedule.batches(history.step):
        result = trainer.step(step, ids, targets)
        _require_finite(math.isfinite(result.loss), step)
        keeper.summary(step, result.summary)
        recent.append(result)

        evaluation, stopping = None, interrupted()
        if schedule.evaluates(step) or stopping or step % (checkpoint_every or math.inf) == 0:
            with trainer.finished_model():
                _require_finite(trainer.is_finite(), step)
                if schedule.evaluates(step):
                    evaluation = _evaluate(trainer, step, recent)
                    history.evaluations.append(evaluation)
                    recent.clear()
                history.step, history.seconds = step, time.perf_counter() - started
                keeper.checkpoint(history)
            expected_end = schedule.expected_end(history)
        if watch:
            watch(Status(step, expected_end, result.loss, result.accuracy, evaluation))
        if evaluation and schedule.stops(history):
            return
        if stopping:
            raise KeyboardInterrupt


def _evaluate(trainer: Trainer, step: int, recent: list[StepResult]) -> Evaluation:
    dev = trainer.score_dev()
    _require_finite(math.isfinite(dev["dev_loss"]), step)
    return Evaluation(step, fmean(r.loss for r in recent), fmean(r.accuracy for r in recent), **dev)


def _require_finite(finite: bool, step: int) -> None:
    if not finite:
        raise TextCNNError(
            f"Training diverged: the loss or a weight is NaN or infinite at step {step:,}. "
            "Checkpoints from before it are intact. Try a lower --learning-rate."
        )
