"""Comparing a checkpoint's saved graph with our two forms, or two models with each other."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import tee
from typing import Any

import numpy as np

from textcnn_v1.bundle import OURS, Bundle, Fit
from textcnn_v1.classifier import Classifier, session_predictor
from textcnn_v1.config import INTERFACE, NETWORK
from textcnn_v1.data.examples import Examples
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import is_file
from textcnn_v1.graph.forms import difference, layer_differences, probe_ids
from textcnn_v1.graph.saved import literal_graph
from textcnn_v1.legacy import saved_graphs, saver
from textcnn_v1.legacy.discovery import meta_file
from textcnn_v1.names import NAMES, weight_shapes
from textcnn_v1.predict import Predictor

MOST_LISTED = 1000  # Words and texts in a report.

type Report = dict[str, Any]


def compare_forms(model: Bundle, tolerance: float) -> Report:
    """The saved graph against the literal and the fast form, on probe inputs."""
    assert model.prefix is not None
    config, meta = model.config, meta_file(model.prefix)
    if model.fit is Fit.FOREIGN or not (model.graph or is_file(meta)):
        lacks = "form in our graph" if model.graph else ".meta file"
        raise TextCNNError(f"{model.prefix} has no {lacks} to compare. Name a second checkpoint.")
    ids = probe_ids(config.sequence_length, config.vocab_size)
    if model.graph:
        saved = model.probed or _layers(model, ids)
    else:
        saved = saved_graphs.switch_off(
            saved_graphs.survey(saver.read(model.prefix)), ids.shape[1]
        )[1]
    ours = {
        "literal": _layers(replace(model, graph=literal_graph(config)[0]), ids),
        "fast": Predictor(config, model.weights).layers(ids),
    }
    forms = {k: _divergence(layer_differences(x, saved), tolerance) for k, x in ours.items()}
    first = next(filter(None, (form["first_divergence"] for form in forms.values())), None)
    return {"same": first is None, "tolerance": tolerance, "first_divergence": first, **forms}


def compare_models(
    a: Bundle, b: Bundle, tolerance: float, data: Examples | Iterable[str] | None = None
) -> Report:
    """`data` is labelled examples, or only texts."""
    on_data: Report = {"texts": None}
    if isinstance(data, Examples):
        on_data = _scores(a, b, data)
    elif data is not None:
        on_data = {"texts": _on_texts(a, b, data)}
    rows = _shared_rows(a, b)
    weights = _weight_differences(a, b, rows)
    report: Report = {
        "tolerance": tolerance,
        "config": _setting_differences(a, b, network=True),
        "training": _setting_differences(a, b, network=False),
        "text_rules": _rule_differences(a, b),
        "threshold": [a.threshold, b.threshold] if a.threshold != b.threshold else None,
        "labels": [a.labels, b.labels] if a.named and b.named and a.labels != b.labels else None,
        "vocabulary": _vocabulary_differences(a, b),
        "weights": weights,
        "changed_weights": [w["a"] or w["b"] for w in weights if w["difference"] > tolerance],
        **_divergence(_activation_differences(a, b, rows), tolerance),
        **on_data,
    }
    differences = (
        "config text_rules threshold labels vocabulary changed_weights first_divergence".split()
    )
    disagree = report["texts"] and report["texts"]["agreement"] < 1
    return {"same": not (disagree or any(report[key] for key in differences)), **report}


def _layers(model: Bundle, ids: np.ndarray) -> dict[str, np.ndarray]:
    with session_predictor(model) as predictor:
        return predictor.layers(ids)


def _divergence(layers: Mapping[str, float], tolerance: float) -> Report:
    first = next((layer for layer, gap in layers.items() if gap > tolerance), None)
    return {"layers": layers, "first_divergence": first}


def _setting_differences(a: Bundle, b: Bundle, network: bool) -> dict[str, list]:
    """Only our own runs record how they were trained."""
    if network:
        first, second = vars(a.config), vars(b.config)
        keys = INTERFACE if Fit.FOREIGN in (a.fit, b.fit) else NETWORK
    else:
        first, second = a.settings.as_dict(), b.settings.as_dict()
        keys = [k for k in first | second if k not in NETWORK and a.family == b.family == OURS]
    pairs = {key: [first.get(key), second.get(key)] for key in keys}
    return {key: [x, y] for key, (x, y) in pairs.items() if (x or 0) != (y or 0)}


def _rule_differences(a: Bundle, b: Bundle) -> dict[str, list]:
    """How each makes ids of a text, apart from its words and its length."""
    if not (a.vocabulary and b.vocabulary):
        takes = [model.vocabulary is not None for model in (a, b)]
        return {"takes_text": takes} if any(takes) else {}
    first, second = a.vocabulary.rules(), b.vocabulary.rules()
    pairs = {key: [first.get(key), second.get(key)] for key in first | second if key != "length"}
    return {key: [x, y] for key, (x, y) in pairs.items() if x != y}


def _vocabulary_differences(a: Bundle, b: Bundle) -> Report | None:
    if a.vocabulary is None or b.vocabulary is None or a.vocabulary.words == b.vocabulary.words:
        return None
    first, second = a.vocabulary.index, b.vocabulary.index
    lists = {
        "only_in_a": [word for word in first if word not in second],
        "only_in_b": [word for word in second if word not in first],
        "other_id": [word for word, i in first.items() if second.get(word, i) != i],
    }
    report = {key: {"count": len(w), "words": w[:MOST_LISTED]} for key, w in lists.items()}
    return {**report, "tokenizers": [a.vocabulary.tokenizer, b.vocabulary.tokenizer]}


def _shared_rows(a: Bundle, b: Bundle) -> np.ndarray:
    """[2, N] ids, in each model, of the words that both have. Padding comes first."""
    if a.vocabulary is None or b.vocabulary is None or a.vocabulary.words == b.vocabulary.words:
        return np.tile(np.arange(min(a.config.vocab_size, b.config.vocab_size)), (2, 1))
    other = b.vocabulary.index
    pairs = [(i, other[word]) for word, i in a.vocabulary.index.items() if i and other.get(word)]
    return np.array([(0, 0), *pairs]).T


def _by_role(model: Bundle) -> dict[str, tuple[str, np.ndarray]]:
    """Each weight's own name and value, under a key that is the same in every naming scheme."""
    if model.fit is Fit.FOREIGN:
        return {name: (name, value) for name, value in model.weights.items()}
    roles = weight_shapes(replace(model.config, names="britz"))
    names = weight_shapes(model.config)
    return {role: (name, model.weights[name]) for role, name in zip(roles, names, strict=True)}


def _weight_differences(a: Bundle, b: Bundle, rows: np.ndarray) -> list[Report]:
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


def _activation_differences(a: Bundle, b: Bundle, rows: np.ndarray) -> dict[str, float]:
    """Both get the same words, each in its own ids."""
    words = probe_ids(min(a.config.sequence_length, b.config.sequence_length), rows.shape[1])
    layers = []
    for model, ids in zip((a, b), rows, strict=True):
        padded = np.pad(ids[words], [(0, 0), (0, model.config.sequence_length - words.shape[1])])
        layers.append(_layers(model, padded))
    return layer_differences(*layers)


def _scores(a: Bundle, b: Bundle, examples: Examples) -> Report:
    """Is one better? Only the texts that just one gets right bear on that: McNemar's exact test."""
    from scipy.stats import binomtest

    scores, answers, right = {}, [], []
    for side, model in (("a", a), ("b", b)):
        with Classifier(model) as classifier:
            report, predicted, _ = classifier.score(examples)
        scores[side] = {key: report[key] for key in ("accuracy", "macro_f1", "micro_f1")}
        answers.append([_shown(names, model.config.multi_label) for names in predicted])
        pairs = zip(predicted, examples.labels, strict=True)
        right.append(np.array([set(given) == set(true) for given, true in pairs]))
    alone: Report = {}
    for key, wins in (("only_a_right", right[0] > right[1]), ("only_b_right", right[0] < right[1])):
        rows = np.flatnonzero(wins).tolist()
        listed = [
            {"text": examples.texts[i], "a": answers[0][i], "b": answers[1][i]}
            for i in rows[:MOST_LISTED]
        ]
        alone[key] = {"count": len(rows), "texts": listed}
    won, lost = (side["count"] for side in alone.values())
    return {
        "texts": _agreement(zip(examples.texts, *answers, strict=True)),
        "scores": scores,
        **alone,
        "p_value": float(binomtest(won, won + lost).pvalue) if won + lost else 1.0,
    }


def _shown(names: tuple[str, ...], multi_label: bool) -> str | list[str]:
    return list(names) if multi_label else names[0]


def _on_texts(a: Bundle, b: Bundle, texts: Iterable[str]) -> Report:
    """By name if both name their classes, else by column."""
    if a.named != b.named and len(a.labels) == len(b.labels):
        a, b = (replace(model, labels=(a if a.named else b).labels) for model in (a, b))
    with Classifier(a) as first, Classifier(b) as second:
        own, *copies = tee(texts, 3)
        answers = map(_answers, (first, second), copies, strict=True)
        return _agreement(zip(own, *answers, strict=True))


def _agreement(answers: Iterable[tuple[Any, ...]]) -> Report:
    """`answers` are each text, with A's and B's."""
    total = differing = 0
    listed: list[Report] = []
    for text, x, y in answers:
        total += 1
        if _as_set(x) != _as_set(y):
            differing += 1
            listed += [{"text": text, "a": x, "b": y}][: MOST_LISTED - len(listed)]
    if not total:
        raise TextCNNError("There are no texts to compare the models on.")
    return {
        "count": total,
        "agreement": 1 - differing / total,
        "disagreeing": differing,
        "disagreements": listed,
    }


def _answers(model: Classifier, texts: Iterable[str]) -> Iterator[Any]:
    return (answer for chunk in model.stream(texts) for answer in model.decide(chunk.probabilities))


def _as_set(answer: str | list[str]) -> set[str]:
    return {answer} if isinstance(answer, str) else set(answer)
