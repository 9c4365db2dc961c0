"""Recognising Britz's and brightmart's networks by their variables, to rebuild them in ours."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from textcnn_v1.config import PRESETS, Sized
from textcnn_v1.names import NAMES, weight_shapes

_OLD_EMBEDDINGS = ("embedding/W", "Embedding_1", "Embedding")
_FILTERS = {"britz": r"conv-maxpool-(\d{1,4})/W", "brightmart": r"(?:.*/)?filter-(\d{1,4})"}
_SLOTS = ("/Adam", "/Adam_1")
_POWERS = ("beta1_power", "beta2_power")
# Optimiser state, and the two variables that brightmart creates and never reads.
_NOT_WEIGHTS = re.compile(r".*/(Adam|Adadelta|RMSProp|Momentum|Adagrad)(_1)?|Variable(_1)?")


class Rebuild(NamedTuple):
    config: Sized
    weights: dict[str, np.ndarray]  # By our names.
    slots: dict[str, np.ndarray]  # Adam's state, by our names.
    unused: list[str]  # The checkpoint's weights for which our graph has no place.


def family_of(weights: Mapping[str, np.ndarray]) -> str:
    for family in _FILTERS:
        if _widths(weights, family):
            return family
    return "gaussic" if {"embedding", "fc2/kernel"} <= weights.keys() else "other"


def find_embedding(weights: Mapping[str, np.ndarray]) -> str | None:
    """For a checkpoint with no graph to show which table the ids are looked up in."""
    tables = [name for name in _OLD_EMBEDDINGS if name in weights]
    tables = tables or [n for n in weights if re.fullmatch("embedding/[^/]+", n)]
    return tables[0] if len(tables) == 1 and weights[tables[0]].ndim == 2 else None


def rebuild(
    weights: Mapping[str, np.ndarray], embedding: str, order: list[int], length: int
) -> Rebuild | None:
    """None if the variables do not fit. `order` is that of the widths, if the graph tells it."""
    if (family := family_of(weights)) not in NAMES:
        return None
    names, widths = NAMES[family], _widths(weights, family)
    # Britz's first code has `output/W`, and brightmart's first has no scopes.
    older = {"W": "output/W"}
    for name in (template.format(k=k) for template in (names.filters, names.bias) for k in widths):
        older[name] = name.rpartition("/")[2]
    theirs = {new: old for new, old in older.items() if new not in weights}
    theirs[names.embedding] = embedding
    try:
        vocab_size, embedding_size = weights[embedding].shape
        (num_classes,) = weights[names.output_bias].shape
        bias = names.bias.format(k=widths[0])
        (num_filters,) = weights[theirs.get(bias, bias)].shape
    except KeyError, ValueError:
        return None
    if length < max(widths) or 0 in (vocab_size, embedding_size, num_classes, num_filters):
        return None

    trained = {name.removesuffix(_SLOTS[0]) for name in weights if name.endswith(_SLOTS[0])}
    frozen = trained and not any(name.endswith(embedding) for name in trained)
    mode = "frozen" if frozen else "tuned"
    config = Sized.of(
        PRESETS[family],
        sequence_length=length,
        vocab_size=vocab_size,
        num_classes=num_classes,
        embedding_size=embedding_size,
        filter_sizes=tuple(order if sorted(order) == widths else widths),
        num_filters=num_filters,
        batch_norm=names.norm(widths[0])[0] in weights,
        hidden_layer=names.hidden in weights,
        vector_mode="multichannel" if names.static_embedding in weights else mode,
    )
    ours, used, slots = {}, set(), _optimiser_state(weights, {name: name for name in _POWERS})
    for name, shape in weight_shapes(config).items():
        old = theirs.get(name, name)
        if old not in weights or weights[old].shape != shape:
            return None
        ours[name] = weights[old]
        slots |= _optimiser_state(weights, {name + slot: old + slot for slot in _SLOTS})
        used.add(old)
    left = [name for name, value in weights.items() if name not in used and value.ndim]
    return Rebuild(config, ours, slots, [name for name in left if not _NOT_WEIGHTS.fullmatch(name)])


def _widths(weights: Mapping[str, np.ndarray], family: str) -> list[int]:
    matches = (re.fullmatch(_FILTERS[family], name) for name in weights)
    return sorted({int(match[1]) for match in matches if match} - {0})


def _optimiser_state(weights: Mapping[str, np.ndarray], old_names: dict[str, str]) -> dict:
    """Some programs put it under a scope, such as `OptimizeLoss/`."""
    state = {}
    for name, old in old_names.items():
        found = [key for key in weights if re.fullmatch(rf"([^/]+/)?{re.escape(old)}", key)]
        if found := [old] if old in weights else found:
            state[name] = weights[found[0]]
    return state
