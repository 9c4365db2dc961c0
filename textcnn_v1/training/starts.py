"""Where a run starts from: fresh values, another model, or its own last checkpoint."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.config import NETWORK, Config, preset_config
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import Prepared, label_names, prepare
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.optimizer import tables
from textcnn_v1.graph.sessions import assign
from textcnn_v1.history import History
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.storage.run_folder import RunFolder
from textcnn_v1.storage.stored import StoredModel

log = logging.getLogger(__name__)

_EXTENDABLE = ("steps", "epochs")
_KEPT = ("preset", "names", "vectors", "vector_mode")  # By --init-from, beside the network.


@dataclass(frozen=True)
class Start:
    data: Prepared
    weights: Mapping[str, np.ndarray] = field(default_factory=dict)
    history: History = field(default_factory=History)
    init_from: str | None = None


class StartingValues(Hook):
    order = 0

    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = weights

    def after_create_session(self, run: Run) -> None:
        cnn, vectors, weights = run.cnn, run.data.vectors, self.weights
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
        assign(run.session, variables, weights)


def fresh_start(dataset: Dataset, settings: Mapping[str, Any]) -> Start:
    return Start(prepare(dataset, preset_config(**settings)))


def start_from_model(dataset: Dataset, settings: Mapping[str, Any], stored: StoredModel) -> Start:
    stored.require_rebuilt("go on training")
    vocabulary = stored.require_vocabulary()
    # Decay would erase every word that the new data does not have.
    config = replace(stored.config, steps=None, embedding_decay=0.0).changed(**settings)
    if changed := _differences(stored.config, config, [*NETWORK, *_KEPT]):
        raise TextCNNError(f"--init-from keeps the model's network, but {changed}.")
    labels, given = stored.labels, label_names(dataset)
    if not stored.named and len(given) == len(labels) and not set(given) <= set(labels):
        log.warning(
            f"The checkpoint does not name its classes. Its columns are taken as "
            f"{', '.join(given[:10])}; --labels gives another order."
        )
        labels = given
    data = prepare(dataset, config, vocabulary, labels)
    if data.config.multi_label != config.multi_label:
        raise TextCNNError("The data is multi-label, but the model gives each text one label.")
    return Start(data, stored.weights, init_from=stored.prefix.name if stored.prefix else "a model")


def resumed_start(
    dataset: Dataset, settings: Mapping[str, Any], run: RunFolder, source: StoredModel | None
) -> Start:
    """Settings that are not given are the run's own. Only its length may change."""
    saved, history = run.description(), run.history()
    if saved.data_sha256 != dataset.fingerprint():
        raise TextCNNError(f"Cannot resume {run.path}: the data has changed since it began.")
    config = saved.config.changed(**settings)
    if "epochs" in settings and "steps" not in settings:
        config = replace(config, steps=None)
    fixed = [field.name for field in fields(Config) if field.name not in _EXTENDABLE]
    if changed := _differences(saved.config, config, fixed):
        raise TextCNNError(f"Cannot resume {run.path} with changed settings: {changed}.")
    if history.step > (config.steps or history.step):
        raise TextCNNError(f"{run.path} is at step {history.step:,}, past --steps already.")
    if history.step:
        stored = run.load(history.step)
        data = prepare(dataset, config, stored.vocabulary, stored.labels)
        return Start(data, stored.weights, history, saved.init_from)
    if source:
        return start_from_model(dataset, vars(config), source)
    if saved.init_from:
        raise TextCNNError(f"{run.path} has no checkpoint yet. Pass its --init-from again.")
    return Start(prepare(dataset, config))


def _differences(before: Config, after: Config, names: list[str]) -> str:
    pairs = ((name, getattr(before, name), getattr(after, name)) for name in names)
    return "; ".join(f"{name} was {a!r} and is now {b!r}" for name, a, b in pairs if a != b)
