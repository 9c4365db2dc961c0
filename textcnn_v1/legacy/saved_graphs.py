"""From a .meta file and its checkpoint to a graph that is safe to run, with training off."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.bundle import SavedGraph
from textcnn_v1.config import Network
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.forms import TOLERANCE, difference, probe_ids
from textcnn_v1.graph.pruning import PLACEHOLDER_OPS, VARIABLE_OPS, Nodes, prune, read_meta
from textcnn_v1.graph.saved import SessionPredictor, graph_error
from textcnn_v1.legacy import landmarks
from textcnn_v1.limits import MAX_BATCH_VALUES

MOST_SWITCHES = 6


@dataclass(frozen=True)
class Survey:
    """What a saved graph says about itself before it has run."""

    graph: SavedGraph  # Without its feed.
    switches: dict[str, tuple]  # Each other placeholder, and the values that might mean "off".
    embedding: str  # The variable's name.
    vocab_size: int
    length: int | None
    widths: list[int]
    multi_label: bool


def survey(meta: Path, weights: Mapping[str, np.ndarray]) -> Survey:
    whole = read_meta(meta.read_bytes(), meta)
    ids, _ = landmarks.find_input(whole)
    logits, multi_label = landmarks.find_logits(whole, ids)
    nodes = prune(whole, logits)
    ids, lookups = landmarks.find_input(nodes)
    used = _used_weights(nodes, weights, meta)
    table = landmarks.table_of(nodes, lookups[0])
    length = landmarks.find_length(nodes, ids, used)
    ids.attr["shape"].shape.CopyFrom(tf.TensorShape([None, length]).as_proto())
    switches = _switches(nodes, ids)
    layers = landmarks.find_layers(nodes, lookups, logits, used)
    pruned = tf.MetaGraphDef(graph_def=nodes.graph_def).SerializeToString()
    graph = SavedGraph(f"{ids.name}:0", layers, {}, pruned, used)
    return Survey(
        graph,
        switches,
        table.name,
        _checked_rows(nodes.graph_def, table.name),
        length,
        [width for _, width in landmarks.convolutions(nodes, used)],
        multi_label,
    )


def _used_weights(nodes: Nodes, weights: Mapping[str, np.ndarray], meta: Path) -> dict:
    used = {}
    for node in nodes:
        if node.op in VARIABLE_OPS:
            shape, value = (
                tuple(d.size for d in node.attr["shape"].shape.dim),
                weights.get(node.name),
            )
            if (
                value is None
                or value.shape != shape
                or tf.as_dtype(value.dtype) != node.attr["dtype"].type
            ):
                raise TextCNNError(
                    f"{meta} does not belong to this checkpoint, which has no variable "
                    f"{node.name} of that type and of shape {list(shape)}."
                )
            used[node.name] = value
    return used


def _switches(nodes: Nodes, ids: tf.NodeDef) -> dict[str, tuple]:
    switches: dict[str, tuple] = {}
    for node in nodes:
        if node.op in PLACEHOLDER_OPS and node.name != ids.name:
            kind, scalar = node.attr["dtype"].type, not node.attr["shape"].shape.dim
            if not scalar or kind not in (tf.bool, tf.float32) or len(switches) == MOST_SWITCHES:
                raise TextCNNError(f"The saved graph needs more than ids: it reads {node.name}.")
            # A float is a keep probability or a dropout rate.
            switches[f"{node.name}:0"] = (False, True) if kind == tf.bool else (1.0, 0.0)
    return switches


def _checked_rows(graph_def: tf.GraphDef, table: str) -> int:
    """The embedding's rows, once TensorFlow's shape inference shows no absurd tensor."""
    try:
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(graph_def, name="")
    except (ValueError, tf.errors.OpError) as error:
        raise graph_error(error) from None
    for op in graph.get_operations():
        for shape in (tensor.shape for tensor in op.outputs if tensor.shape.rank):
            if math.prod(size or 1 for size in shape.as_list()) > MAX_BATCH_VALUES:
                raise TextCNNError(f"The saved graph's {op.name} has an absurd shape, {shape}.")
    op = graph.get_operation_by_name(table)
    shape = tf.TensorShape(op.get_attr("shape")) if op.type in VARIABLE_OPS else op.outputs[0].shape
    if shape.rank != 2 or not shape.as_list()[0]:
        raise TextCNNError(f"The saved graph's embedding, {table}, is not a table.")
    return shape.as_list()[0]


def switch_off(found: Survey, length: int) -> tuple[SavedGraph, dict[str, np.ndarray]]:
    """The graph with its feed, and its layers' answers to the probe inputs.

    Names do not tell which way a switch points. With training off, a text's logits are the same
    on every run and beside any other texts.
    """
    ids = probe_ids(length, found.vocab_size)
    settings: list[tuple[dict[str, Any], dict[str, np.ndarray]]] = []
    probed = replace(found.graph, weights=finite(found.graph.weights))
    with SessionPredictor(probed, sizes_only(length, found.vocab_size), {}) as graph:
        for values in product(*found.switches.values()):
            graph.feed = dict(zip(found.switches, values, strict=True))
            layers = graph.layers(ids)
            logits, again = layers["logits"], graph.fetch("logits", ids[:2])
            if logits.ndim != 2 or len(logits) != len(ids):
                raise TextCNNError("The saved graph does not give one row of logits for each text.")
            if np.isfinite(logits).all() and difference(logits[:2], again) <= 10 * TOLERANCE:
                settings.append((graph.feed, layers))
    # Dropping everything is repeatable too, but then the text no longer matters.
    settings = [s for s in settings if np.ptp(s[1]["logits"], axis=0).any()] or settings[:1]
    if not settings or any(difference(s[1]["logits"], settings[0][1]["logits"]) for s in settings):
        raise TextCNNError(
            "The saved graph has no one setting that turns its dropout and batch statistics off, "
            "so its answers would be arbitrary."
        )
    return replace(found.graph, feed=settings[0][0]), settings[0][1]


def sizes_only(length: int, vocab_size: int, num_classes: int = 1) -> Network:
    least: dict[str, Any] = {"filter_sizes": (1,), "embedding_size": 1, "num_filters": 1}
    return Network(sequence_length=length, vocab_size=vocab_size, num_classes=num_classes, **least)


def finite(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """With NaN replaced, so that a diverged checkpoint can still be probed and inspected."""
    return {
        name: value if np.isfinite(value).all() else np.nan_to_num(value, True, 0.1, 0.1, 0.1)
        for name, value in weights.items()
    }
