"""A whole training run, from a data set to a bundle."""

import logging
import os
import re
import shutil
import signal
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1 import loop
from textcnn_v1.bundle import Bundle, Fit
from textcnn_v1.config import Network, check_engine
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import Prepared
from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.files import unreadable
from textcnn_v1.graph.fast import FastForm
from textcnn_v1.graph.forms import checked_literal, fast_form_trains_alike, same_answers
from textcnn_v1.hooks import Hook, Run, SavedWeights
from textcnn_v1.limits import check_memory
from textcnn_v1.metrics import History
from textcnn_v1.plots import draw_curves
from textcnn_v1.recipes import hooks_for
from textcnn_v1.runs.folder import Description, RunFolder
from textcnn_v1.runs.starts import Start, new_start, resumed_start
from textcnn_v1.runs.summaries import Summaries

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class RunOptions:
    """How to run, as against `Config`, which says what to compute."""

    out: Path | None = None
    resume: bool = False
    init_from: Bundle | None = None
    engine: str = "fast"
    network: Callable | None = None
    threads: int = 0
    histograms: bool = False
    keep_checkpoints: int = 1  # The newest ones, beside the best.
    hooks: Sequence[Hook] = ()  # Beside those of the recipe.


class Outcome(NamedTuple):
    model: Bundle
    history: History
    data: Prepared


def train_run(dataset: Dataset, settings: Mapping[str, Any], options: RunOptions) -> Outcome:
    """`settings` are a preset's name and those of `Config`; None means not given."""
    settings = {name: value for name, value in settings.items() if value is not None}
    check_engine(options.engine)
    if options.network and options.init_from:
        raise TextCNNError("`init_from` keeps the model's network, so it takes no other.")
    if options.out is None:
        if options.resume:
            raise TextCNNError("`resume` needs `out`, the run to resume.")
        return Training(new_start(dataset, settings, options.init_from), options).in_memory()

    folder = RunFolder(options.out)
    try:
        if options.resume:
            if not folder.exists():
                raise TextCNNError(f"{folder.path} holds no run to resume.")
            with folder.locked():
                start = resumed_start(dataset, settings, folder, options.init_from)
                return Training(start, options).in_folder(folder, dataset)
        folder.check_free()
        # Bad data or settings leave no folder behind.
        training = Training(new_start(dataset, settings, options.init_from), options)
        with folder.locked():
            folder.check_free()
            return training.in_folder(folder, dataset)
    except OSError as error:
        if isinstance(error, PermissionError) and not os.access(error.filename, os.R_OK):
            raise unreadable(error.filename, error) from None
        raise TextCNNError(f"Cannot train into {folder.path}: {cause_of(error)}.") from None


class Training(Hook):
    """Sets the loop up. As its hook, it chooses the network's form and keeps the best model."""

    order = 500

    def __init__(self, start: Start, options: RunOptions) -> None:
        self.start, self.options, data = start, options, start.data
        self.folder: RunFolder | None = None
        self.hooks = [start, SavedWeights(), self, *hooks_for(data.config.recipe), *options.hooks]
        lengths = np.sort(np.count_nonzero(data.train.ids, axis=1))[-data.config.batch_size :]
        if literal := options.engine == "literal" or bool(options.network):
            lengths[:] = data.config.sequence_length
        check_memory(data.config, int(lengths.sum()), literal)
        self.graph, zeros, fit = checked_literal(data.config, options.network)
        engine = options.engine
        if fit is not Fit.OWN or (engine == "fast" and not fast_form_trains_alike(data.config)):
            engine, cause = "literal", "your own" if options.network else "an edited model.py"
            does = "trains" if fit is Fit.OWN else "trains and predicts"
            log.warning(f"This network is {cause}, so its literal graph {does}, which is slower.")
        self.run, self.fast = Run(data, start.history, options.threads), engine == "fast"
        if (before := start.best) and not (
            before.fit is fit and (fit is Fit.OWN or same_answers(before, self.graph))
        ):
            raise TextCNNError(
                "Cannot resume with another network than the run began with. "
                "Pass the same `network`, or use the same model.py."
            )
        settings, config = start.settings.portable(), data.config.part(Network)
        self.best = replace(
            before or Bundle(config=config, weights=zeros, fit=fit, settings=settings),
            vocabulary=data.vocabulary,
            graph=self.graph,
            labels=data.labels,
            settings=settings,
            trained_on=np.union1d(data.train.hashes, start.trained_on),
            saved={},
        )

    def before_build(self, run: Run) -> None:
        if self.fast:
            run.parts = FastForm(run.parts["embed"]).parts()
        elif self.options.network:
            run.parts["network"] = self.options.network

    def after_save(self, run: Run) -> None:
        if run.history.best_step == run.step:
            weights = run.session.run({name: run.cnn.variables[name] for name in self.best.weights})
            threshold = scored.threshold if (scored := run.history.best) else 0.5
            self.best = replace(self.best, weights=weights, step=run.step, threshold=threshold)
        if run.history.refitted:
            seen = np.union1d(self.best.trained_on, run.data.dev.hashes)
            self.best = replace(self.best, trained_on=seen)
        if self.folder:
            self.best = self.folder.commit(run.history, self.best, self.options.keep_checkpoints)

    def in_memory(self, *more: Hook) -> Outcome:
        hooks = sorted([*self.hooks, *more], key=lambda hook: hook.order)
        try:
            loop.train(self.run, hooks, self.folder.staging if self.folder else None)
        except (MemoryError, tf.errors.ResourceExhaustedError) as error:
            if not isinstance(error, MemoryError) and not re.search("OOM|alloc", error.message):
                raise  # A full disk has the same class.
            raise TextCNNError("Training ran out of memory. Lower `batch_size`.") from error
        return Outcome(self.best, self.start.history, self.start.data)

    def in_folder(self, folder: RunFolder, dataset: Dataset) -> Outcome:
        self.folder, start, data = folder, self.start, self.start.data
        facts = data.labels, dataset.fingerprint(), start.init_from, data.dev_rows
        description = Description(self.best.settings, *facts, dataset.columns)
        self.best = replace(self.best, columns=dataset.columns)
        summaries = Summaries(folder.path / "summaries", self.graph.meta, self.options.histograms)
        try:
            with closing(summaries), closing(_Interrupts()) as interrupts:
                folder.begin(description, start.history, self.best)
                outcome = self.in_memory(summaries, interrupts)
            shutil.rmtree(folder.staging)
            if interrupts.came:
                log.warning(
                    f"Stopped, with step {start.history.step:,} saved in {folder.path}. "
                    "To go on, train as before, with `resume`."
                )
                raise KeyboardInterrupt
            draw_curves(start.history, data.config.multi_label, folder.path / "curves.png")
        except (OSError, tf.errors.OpError) as error:
            raise TextCNNError(
                f"Training into {folder.path} stopped: {cause_of(error)}. The last good checkpoint "
                "is intact; if the disk is full, make room and pass `resume`."
            ) from error
        return outcome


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
