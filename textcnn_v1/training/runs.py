"""A whole training run, from a data set to a stored model."""

import logging
import shutil
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from textcnn_v1 import loop
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import Prepared
from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.files import PARTIAL
from textcnn_v1.graph.meta import meta_graph
from textcnn_v1.history import History
from textcnn_v1.hooks import Hook, Run, SavedWeights
from textcnn_v1.plots import draw_curves
from textcnn_v1.recipes import hooks_for
from textcnn_v1.storage.run_folder import Description, RunFolder
from textcnn_v1.storage.stored import StoredModel
from textcnn_v1.training.keepers import BestWeights, Checkpoints
from textcnn_v1.training.starts import (
    Start,
    StartingValues,
    fresh_start,
    resumed_start,
    start_from_model,
)
from textcnn_v1.training.summaries import Summaries

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    """How to run, as against `Config`, which says what to compute."""

    out: Path | None = None
    resume: bool = False
    init_from: StoredModel | None = None
    engine: str = "fast"
    threads: int = 0
    histograms: bool = False
    keep_checkpoints: int = 1  # The newest ones, beside the best.
    hooks: Sequence[Hook] = ()  # Beside those of the recipe.


class Outcome(NamedTuple):
    model: StoredModel
    history: History
    data: Prepared


def train_run(dataset: Dataset, settings: Mapping[str, Any], options: RunOptions) -> Outcome:
    """`settings` are a preset's name and fields of `Config`; None means not given."""
    settings = {name: value for name, value in settings.items() if value is not None}
    if options.out is None:
        if options.resume:
            raise TextCNNError("--resume needs --out, the run to resume.")
        return train_in_memory(_new_start(dataset, settings, options), options)

    run = RunFolder(options.out)
    if options.resume:
        if not run.exists():
            raise TextCNNError(f"{run.path} holds no run to resume.")
        with run.locked():
            return _train_in_folder(
                dataset, resumed_start(dataset, settings, run, options.init_from), run, options
            )
    run.check_free()
    start = _new_start(dataset, settings, options)  # Bad data leaves no folder behind.
    with run.locked():
        run.check_free()
        return _train_in_folder(dataset, start, run, options)


def train_in_memory(start: Start, options: RunOptions) -> Outcome:
    data, history, keeper = start.data, start.history, BestWeights()
    _train(start, options, [keeper], None)
    assert (best := history.best)
    model = StoredModel(
        data.config, keeper.weights, data.vocabulary, data.labels, best.step, best.threshold
    )
    return Outcome(model, history, data)


def _train(start: Start, options: RunOptions, more: list[Hook], staging: Path | None) -> None:
    run = Run(start.data, start.history, options.engine, None, options.threads)
    hooks = [StartingValues(start.weights), SavedWeights(), *more, *options.hooks]
    hooks += hooks_for(start.data.config.recipe)
    loop.train(run, sorted(hooks, key=lambda hook: hook.order), staging)


def _new_start(dataset: Dataset, settings: Mapping[str, Any], options: RunOptions) -> Start:
    if options.init_from:
        return start_from_model(dataset, settings, options.init_from)
    return fresh_start(dataset, settings)


def _train_in_folder(
    dataset: Dataset, start: Start, run: RunFolder, options: RunOptions
) -> Outcome:
    data, history = start.data, start.history
    summaries = Summaries(run.summaries, meta_graph(data.config), options.histograms)
    staging = run.checkpoints / PARTIAL
    with _write_errors(run), closing(summaries), closing(_Interrupts()) as interrupts:
        description = Description(data.config, data.labels, dataset.fingerprint(), start.init_from)
        run.describe(description, data.vocabulary)
        staging.mkdir(parents=True, exist_ok=True)
        try:
            hooks = [Checkpoints(run, options.keep_checkpoints), summaries, interrupts]
            _train(start, options, hooks, staging)
        finally:
            shutil.rmtree(staging)
        if interrupts.came:
            log.warning(
                f"Stopped, with step {history.step:,} saved in {run.path}. "
                "To go on, run the same command with --resume (resume=True in Python)."
            )
            raise KeyboardInterrupt
        draw_curves(history, data.config.multi_label, run.curves)
    return Outcome(run.load(), history, data)


@contextmanager
def _write_errors(run: RunFolder) -> Iterator[None]:
    try:
        yield
    except (OSError, tf.errors.OpError) as error:
        raise TextCNNError(
            f"Training into {run.path} stopped: {cause_of(error)}. The last good checkpoint is "
            "intact; if the disk is full, make room and pass --resume."
        ) from error


class _Interrupts(Hook):
    """Turns Ctrl-C and SIGTERM into a flag, so that the loop saves and stops between two steps."""

    def __init__(self) -> None:
        self.came = False
        on_main = threading.current_thread() is threading.main_thread()
        signals = (signal.SIGINT, signal.SIGTERM) if on_main else ()
        self.before = {n: signal.signal(n, lambda *_: setattr(self, "came", True)) for n in signals}

    def after_step(self, run: Run) -> None:
        if self.came:
            run.save = run.stop = True

    def close(self) -> None:
        for number, handler in self.before.items():
            signal.signal(number, handler)
