"""Comparing a checkpoint's saved graph with our two forms, or two checkpoints with each other."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from textcnn_v1.classifier import Classifier, open_predictor
from textcnn_v1.config import ENGINES, INTERFACE, NETWORK
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import is_file
from textcnn_v1.graph.imported import Imported
from textcnn_v1.graph.predictor import Predictor, Rebuilt
from textcnn_v1.graph.probes import difference, layer_differences, probe_ids
from textcnn_v1.graph.sessions import weight_shapes
from textcnn_v1.legacy import saved_graphs
from textcnn_v1.legacy.discovery import meta_file
from textcnn_v1.names import NAMES
from textcnn_v1.storage.stored import Fit, StoredModel

MOST_LISTED = 1000  # Words and texts in a report.

type Report = dict[str, Any]


def compare_forms(model: StoredModel, tolerance: float) -> Report:
    """The saved graph against the literal and the fast form, on probe inputs."""
    assert model.prefix is not None
    config, meta = model.config, meta_file(model.prefix)
    if model.fit is Fit.FOREIGN or not is_file(meta):
        lacks = "form in our graph" if model.graph else ".meta file"
        raise TextCNNError(f"{model.prefix} has no {lacks} to compare. Name a second checkpoint.")
    length, vocab_size, _ = config.sizes
    graph = (
        model.graph or saved_graphs.switch_off(saved_graphs.survey(meta, model.weights), length)[0]
    )
    ids = probe_ids(length, vocab_size)
    saved = _layers(Imported(graph, config.sizes), ids)
    forms = {}
    for engine in reversed(ENGINES):
        ours = _layers(Rebuilt(config, model.weights, engine), ids)
        forms[engine] = _divergence(layer_differences(ours, saved), tolerance)
    first = next(filter(None, (form["first_divergence"] for form in forms.values())), None)
    return {"same": first is None, "tolerance": tolerance, "first_divergence": first, **forms}


def compare_models(
    a: StoredModel, b: StoredModel, tolerance: float, texts: Iterable[str] | None = None
) -> Report:
    rows = _shared_rows(a, b)
    weights = _weight_differences(a, b, rows)
    report: Report = {
        "tolerance": tolerance,
        "config": _setting_differences(a, b, network=True),
        "training": _setting_differences(a, b, network=False),
        "labels": [a.labels, b.labels] if a.named and b.named and a.labels != b.labels else None,
        "vocabulary": _vocabulary_differences(a, b),
        "weights": weights,
        "changed_weights": [w["a"] or w["b"] for w in weights if w["difference"] > tolerance],
        **_divergence(_activation_differences(a, b, rows), tolerance),
        "texts": None if texts is None else _agreement(a, b, texts),
    }
    differences = ("config", "labels", "vocabulary", "changed_weights", "first_divergence")
    disagree = report["texts"] and report["texts"]["agreement"] < 1
    return {"same": not (disagree or any(report[key] for key in differences)), **report}


def _layers(predictor: Predictor, ids: np.ndarray) -> dict[str, np.ndarray]:
    with predictor:
        return predictor.run(predictor.layers, ids)


def _divergence(layers: Mapping[str, float], tolerance: float) -> Report:
    first = next((layer for layer, gap in layers.items() if gap > tolerance), None)
    return {"layers": layers, "first_divergence": first}


def _setting_differences(a: StoredModel, b: StoredModel, network: bool) -> dict[str, list]:
    """Only our own runs record how they were trained."""
    first, second = asdict(a.config), asdict(b.config)
    if not network:
        keys = [key for key in first if key not in NETWORK] if a.fit is b.fit is Fit.OWN else []
    elif Fit.FOREIGN in (a.fit, b.fit):
        keys = INTERFACE
    else:
        keys = NETWORK
    return {key: [first[key], second[key]] for key in keys if first[key] != second[key]}


def _vocabulary_differences(a: StoredModel, b: StoredModel) -> Report | None:
    if a.vocabulary is None or b.vocabulary is None or a.vocabulary == b.vocabulary:
        return None
    first, second = a.vocabulary.index, b.vocabulary.index
    lists = {
        "only_in_a": [word for word in first if word not in second],
        "only_in_b": [word for word in second if word not in first],
        "other_id": [word for word, i in first.items() if second.get(word, i) != i],
    }
    report = {key: {"count": len(w), "words": w[:MOST_LISTED]} for key, w in lists.items()}
    return {**report, "tokenizers": [a.vocabulary.tokenizer, b.vocabulary.tokenizer]}


def _shared_rows(a: StoredModel, b: StoredModel) -> np.ndarray:
    """[2, N] ids, in each model, of the words that both have. Padding comes first."""
    if a.vocabulary is None or b.vocabulary is None or a.vocabulary.words == b.vocabulary.words:
        return np.tile(np.arange(min(a.config.sizes[1], b.config.sizes[1])), (2, 1))
    other = b.vocabulary.index
    pairs = [(i, other[word]) for word, i in a.vocabulary.index.items() if i and other.get(word)]
    return np.array([(0, 0), *pairs]).T


def _by_role(model: StoredModel) -> dict[str, tuple[str, np.ndarray]]:
    """Each weight's own name and value, under a key that is the same in every naming scheme."""
    if model.graph and model.fit is Fit.FOREIGN:
        return {name: (name, value) for name, value in model.graph.weights.items()}
    roles = weight_shapes(replace(model.config, names="britz"))
    names = weight_shapes(model.config)
    return {role: (name, model.weights[name]) for role, name in zip(roles, names, strict=True)}


def _weight_differences(a: StoredModel, b: StoredModel, rows: np.ndarray) -> list[Report]:
    first, second, found = _by_role(a), _by_role(b), []
    tables = (NAMES["britz"].embedding, NAMES["britz"].static_embedding)
    for role in first | second:
        (name_a, x), (name_b, y) = (side.get(role, (None, None)) for side in (first, second))
        entry: Report = {"a": name_a, "b": name_b, "difference": math.inf, "at": None}
        if x is not None and y is not None:
            if by_word := role in tables and Fit.FOREIGN not in (a.fit, b.fit):
                x, y = x[rows[0]], y[rows[1]]
            entry["difference"] = difference(x, y)
            if entry["difference"] and x.shape == y.shape and x.ndim:
                at = list(map(int, np.unravel_index(np.argmax(np.abs(x - y)), x.shape)))
                entry["at"] = [int(rows[0][at[0]]), *at[1:]] if by_word else at
        found.append(entry)
    return found


def _activation_differences(a: StoredModel, b: StoredModel, rows: np.ndarray) -> dict[str, float]:
    """Both get the same words, each in its own ids."""
    words = probe_ids(min(a.config.sizes[0], b.config.sizes[0]), rows.shape[1])
    layers = []
    for model, ids in zip((a, b), rows, strict=True):
        padded = np.pad(ids[words], [(0, 0), (0, model.config.sizes[0] - words.shape[1])])
        layers.append(_layers(open_predictor(model, "literal"), padded))
    return layer_differences(*layers)


def _agreement(a: StoredModel, b: StoredModel, texts: Iterable[str]) -> Report:
    """By name if both name their classes, else by column."""
    if a.named != b.named and len(a.labels) == len(b.labels):
        a, b = (replace(model, labels=(a if a.named else b).labels) for model in (a, b))
    total = differing = 0
    listed: list[Report] = []
    with Classifier(a) as first, Classifier(b) as second:
        for chunk in first.stream(texts):
            answers = zip(
                chunk.texts,
                first.decide(chunk.probabilities),
                second.predict(chunk.texts),
                strict=True,
            )
            rows = [{"text": t, "a": x, "b": y} for t, x, y in answers if _as_set(x) != _as_set(y)]
            total, differing = total + len(chunk.texts), differing + len(rows)
            listed += rows[: MOST_LISTED - len(listed)]
    if not total:
        raise TextCNNError("There are no texts to compare the models on.")
    return {
        "count": total,
        "agreement": 1 - differing / total,
        "disagreeing": differing,
        "disagreements": listed,
    }


def _as_set(answer: str | list[str]) -> set[str]:
    return {answer} if isinstance(answer, str) else set(answer)
