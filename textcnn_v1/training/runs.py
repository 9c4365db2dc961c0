"""A whole training run, from a data set to a stored model."""

import logging
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf

from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import Prepared
from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.plots import draw_curves
from textcnn_v1.storage.history import History
from textcnn_v1.storage.run_folder import Description, RunFolder
from textcnn_v1.storage.stored import StoredModel
from textcnn_v1.training.keepers import FolderKeeper, MemoryKeeper
from textcnn_v1.training.loop import Watcher, run_loop
from textcnn_v1.training.starts import Start, fresh_start, resumed_start, start_from_model
from textcnn_v1.training.trainer import Trainer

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
    checkpoint_every: int | None = None  # Beside the checkpoint at each evaluation.
    watch: Watcher | None = None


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
    with _started(start, options) as trainer:
        keeper = MemoryKeeper(trainer)
        run_loop(trainer, keeper, start.history, options.watch)
    return Outcome(keeper.model(start.history), start.history, start.data)


def _new_start(dataset: Dataset, settings: Mapping[str, Any], options: RunOptions) -> Start:
    if options.init_from:
        return start_from_model(dataset, settings, options.init_from)
    return fresh_start(dataset, settings)


def _train_in_folder(
    dataset: Dataset, start: Start, run: RunFolder, options: RunOptions
) -> Outcome:
    data, history = start.data, start.history
    with _started(start, options) as trainer, _write_errors(run), _interrupts() as interrupted:
        description = Description(data.config, data.labels, dataset.fingerprint(), start.init_from)
        run.describe(description, data.vocabulary)
        with closing(FolderKeeper(trainer, run, options.keep_checkpoints)) as keeper:
            try:
                run_loop(
                    trainer, keeper, history, options.watch, interrupted, options.checkpoint_every
                )
            except KeyboardInterrupt:
                log.warning(
                    f"Stopped, with step {run.history().step:,} saved in {run.path}. "
                    "To go on, run the same command with --resume (resume=True in Python)."
                )
                raise
        draw_curves(history, data.config.multi_label, run.curves)
    return Outcome(run.load(), history, data)


@contextmanager
def _started(start: Start, options: RunOptions) -> Iterator[Trainer]:
    trainer = Trainer(start.data, options.engine, options.histograms, options.threads)
    with closing(trainer.session):
        if start.history.step:
            trainer.resume(start.weights)
        else:
            trainer.start_from(start.weights)
        yield trainer


@contextmanager
def _write_errors(run: RunFolder) -> Iterator[None]:
    try:
        yield
    except (OSError, tf.errors.OpError) as error:
        raise TextCNNError(
            f"Training into {run.path} stopped: {cause_of(error)}. The last good checkpoint is "
            "intact; if the disk is full, make room and pass --resume."
        ) from error


@contextmanager
def _interrupts() -> Iterator[Callable[[], bool]]:
    """Turns Ctrl-C and SIGTERM into a flag, so that the loop can stop between two steps."""
    flag = threading.Event()
    on_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    before = [signal.signal(number, lambda *_: flag.set()) for number in signals]
    try:
        yield flag.is_set
    finally:
        for number, handler in zip(signals, before, strict=True):
            signal.signal(number, handler)
