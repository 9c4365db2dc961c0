"""Where a run starts from: fresh values, another model, or its own last checkpoint."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.arrays import Arrays
from textcnn_v1.bundle import OURS, Bundle, no_texts
from textcnn_v1.config import NETWORK, Architecture, Config, preset_config
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import Prepared, prepare
from textcnn_v1.data.splits import dev_rows, repeats, train_rows
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.optimizer import tables
from textcnn_v1.graph.sessions import assign
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.metrics import History
from textcnn_v1.runs import growth
from textcnn_v1.runs.checkpoints import read_checkpoint, saved_variables
from textcnn_v1.runs.folder import RunFolder
from textcnn_v1.runs.migration import current_settings

log = logging.getLogger(__name__)

_EXTENDABLE = {"steps", "epochs"}
_KEPT = {"preset", "names", "vectors", "vector_mode"}  # By `init_from`, beside the network.


@dataclass
class Start(Hook):
    settings: Config
    data: Prepared
    weights: Arrays = field(default_factory=dict)
    init_from: str | None = None
    trained_on: np.ndarray = field(default_factory=no_texts)  # Hashes of those weights' texts.
    history: History = field(default_factory=lambda: History(0, 0.0, []))
    best: Bundle | None = None  # Of a resumed run, so far.
    order = 0

    def after_create_session(self, run: Run) -> None:
        cnn, vectors, weights = run.cnn, self.data.vectors, self.weights
        variables = {variable.op.name: variable for variable in tf.global_variables()}
        if not weights:
            table = run.session.run(cnn.W)
            if vectors:
                table[vectors.ids] = vectors.values
            if cnn.config.zero_padding:
                table[0] = 0
            weights = {cnn.names.embedding: table, cnn.names.static_embedding: table}
        if not run.step:  # No counters, and no hook's table: the saved embedding has that in it.
            spent = tables(cnn).keys() - {cnn.names.embedding}
            floats = (name for name, v in variables.items() if v.dtype.is_floating)
            variables = {n: variables[n] for n in floats if n in weights and n not in spent}
            larger = {n: v for n, v in variables.items() if v.shape != weights[n].shape}
            for name, fresh in run.session.run(larger).items():
                weights = weights | {name: growth.filled_up(weights[name], fresh)}
        assign(run.session, variables, weights)


def new_start(dataset: Dataset, settings: Mapping[str, Any], source: Bundle | None) -> Start:
    if source is None:
        config = preset_config(**settings)
        return Start(config, prepare(dataset, config))
    source.require_rebuilt("go on training")
    before = replace(source.settings, **vars(source.config.part(Architecture)), steps=None)
    before = current_settings(before)
    # Decay would erase every word that the new data does not have.
    config = replace(before, recipe=before.recipe | {"embedding_decay": 0.0}).changed(**settings)
    if changed := _differences(before, config, {*NETWORK, *_KEPT}):
        raise TextCNNError(f"`init_from` keeps the model's network, but {changed}.")
    labels = growth.grown_labels(source, dataset)
    # The dev texts bring no words, as they do not to a new model.
    rows = None if dataset.dev else dev_rows(dataset.train, config, repeats(dataset, config))
    train = dataset.train.take(train_rows(len(dataset.train), config, rows or []))
    vocabulary = growth.grown_vocabulary(source.require_vocabulary(), train.texts)
    data = prepare(dataset, config, vocabulary, labels, rows)
    if data.config.multi_label != config.multi_label:
        raise TextCNNError("The data is multi-label, but the model gives each text one label.")
    weights = saved_variables(source) if source.family == OURS else source.slots
    weights = weights | growth.grown_weights(source, vocabulary, labels)
    words, names = len(vocabulary) - source.config.vocab_size, labels[len(source.labels) :]
    listed = f" ({', '.join(names[:10])})" if names else ""
    log.info(f"New words: {words:,}. New labels: {len(names):,}{listed}.")
    name = source.prefix.name if source.prefix else "a model"
    return Start(config, data, weights, name, source.trained_on)


def resumed_start(
    dataset: Dataset, settings: Mapping[str, Any], folder: RunFolder, source: Bundle | None
) -> Start:
    """Settings that are not given are the run's own. Only its length may change."""
    saved, history, refusal = folder.description(), folder.history(), f"Cannot resume {folder.path}"
    if history.step and not saved.resumes:
        raise TextCNNError(
            f"{refusal} exactly: its recipe has changed since it was saved. "
            "Start a new run from it with `init_from`."
        )
    if saved.data_sha256 != dataset.fingerprint():
        raise TextCNNError(f"{refusal}: the data has changed since it began. See `init_from`.")
    if saved.config.recipe.get("oversampling"):
        log.warning("This run began with `oversampling`, which is gone. It goes on without.")
    saved = replace(saved, config=current_settings(saved.config))
    best = folder.load() if history.step else None
    # To ask for what the data has decided changes nothing.
    found = vars(best.config.part(Architecture)) if best else {}
    config = saved.config.changed(**{k: v for k, v in settings.items() if not _is(found.get(k), v)})
    if "epochs" in settings and "steps" not in settings:
        config = replace(config, steps=None)
    if changed := _differences(saved.config, config, config.as_dict().keys() - _EXTENDABLE):
        raise TextCNNError(f"{refusal} with changed settings: {changed}.")
    if history.step > (config.steps or history.step):
        raise TextCNNError(f"{folder.path} is at step {history.step:,}, past `steps` already.")
    if best:
        if not set(saved.dev_rows or ()) < set(range(len(dataset.train))):
            raise TextCNNError(f"{folder.path / 'run.json'} is damaged: its dev rows do not exist.")
        # Older formats did not record them, and drew them by row.
        rows = saved.dev_rows or (None if dataset.dev else dev_rows(dataset.train, config))
        vocabulary = best.vocabulary
        if vocabulary and source and source.vocabulary:  # A tokenizer in Python is in no file.
            vocabulary = replace(vocabulary, function=source.vocabulary.function)
        data = prepare(dataset, replace(config, **found), vocabulary, best.labels, rows)
        newest = (best.step == history.step and best.saved) or read_checkpoint(
            folder.prefix(history.step)
        )
        return Start(config, data, dict(newest), saved.init_from, best.trained_on, history, best)
    if (saved.init_from and not source) or (
        config.vectors and "vectors" not in settings and not source
    ):
        lacking = "`init_from`" if saved.init_from else "`vectors`"
        raise TextCNNError(f"{folder.path} has no checkpoint yet. Pass its {lacking} again.")
    if source:
        return new_start(dataset, config.as_dict(), source)
    return Start(config, prepare(dataset, config))


def _is(found: Any, given: Any) -> bool:
    return isinstance(given, int) and found == given


def _differences(before: Config, after: Config, names: set[str]) -> str:
    old, new = before.portable().as_dict(), after.portable().as_dict()
    changed = (name for name in sorted(names) if (old.get(name) or 0) != (new.get(name) or 0))
    return "; ".join(f"{name} was {old.get(name)!r} and is now {new[name]!r}" for name in changed)
