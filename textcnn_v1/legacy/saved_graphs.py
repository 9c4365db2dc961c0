"""From a saved graph and its weights to a graph that is safe to run, with training off."""

import logging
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
from textcnn_v1.legacy import landmarks, rewrites
from textcnn_v1.legacy.hints import NO_HINTS, Hints
from textcnn_v1.legacy.source import Source, by_node
from textcnn_v1.limits import MAX_BATCH_VALUES

log = logging.getLogger(__name__)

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
    sigmoid: bool


def survey(source: Source, hints: Hints = NO_HINTS) -> Survey:
    assert source.nodes is not None
    whole, ids, logits = _ends(source.nodes, hints)
    nodes = prune(whole, logits)
    if ids not in nodes.by_name:
        raise TextCNNError(f"The saved graph's {logits.name} does not depend on {ids}.")
    switches = _switches(nodes, nodes.by_name[ids])
    lookups = [lookup for _, lookup in landmarks.find_inputs(nodes)]
    used = _used_weights(nodes, by_node(whole, source.saved), source.path)
    tables = landmarks.tables_of(nodes, lookups)
    length = landmarks.find_length(nodes, nodes.by_name[ids], used)
    nodes.by_name[ids].attr["shape"].shape.CopyFrom(tf.TensorShape([None, length]).as_proto())
    layers = landmarks.find_layers(nodes, lookups, logits, used)
    return Survey(
        SavedGraph(f"{ids}:0", layers, {}, _as_meta(nodes), used),
        switches,
        tables[0],
        _checked_rows(nodes.graph_def, tables),
        length,
        [width for _, width in landmarks.convolutions(nodes, used)],
        landmarks.ends_in_sigmoid(whole, logits, source.loss),
    )


def _ends(nodes: Nodes, hints: Hints) -> tuple[Nodes, str, tf.NodeDef]:
    """The graph with a placeholder for its ids, that one's name, and the logits."""

    def named(tensor: str, option: str) -> landmarks.Output:
        if tensor.partition(":")[0] not in nodes.by_name:
            raise TextCNNError(f"The saved graph has no tensor {tensor!r}, which `{option}` names.")
        return nodes.origin_tensor(tensor, ())

    if hints.input:
        inputs = [named(tensor, "input") for tensor in hints.input.split(",")]
    else:
        inputs = [ids for ids, _ in landmarks.find_inputs(nodes)]
    if hints.output:
        logits = landmarks.logits_at(nodes, named(hints.output, "output")[0])
    else:
        logits = landmarks.find_logits(nodes, [node for node, _ in inputs])
    needed = {node.name for node in nodes.before(logits)}
    inputs = [(node, number) for node, number in inputs if node.name in needed] or inputs[:1]
    names = sorted({f"{node.name}:{number}" for node, number in inputs})
    if names[1:] and not hints.input:
        raise TextCNNError(
            "The saved graph needs more than one row of ids for a text. If each of its inputs "
            f"takes the same ids, say so with `input` {','.join(names)}."
        )
    nodes, ids = rewrites.fed_at(nodes, inputs)
    return nodes, ids, nodes.by_name[logits.name]


def _as_meta(nodes: Nodes) -> bytes:
    return tf.MetaGraphDef(graph_def=nodes.graph_def).SerializeToString()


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


def _checked_rows(graph_def: tf.GraphDef, tables: list[str]) -> int:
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
    return sum(_rows(graph.get_operation_by_name(table)) for table in tables)


def _rows(op: tf.Operation) -> int:
    shape = tf.TensorShape(op.get_attr("shape")) if op.type in VARIABLE_OPS else op.outputs[0].shape
    if shape.rank != 2 or not shape.as_list()[0]:
        raise TextCNNError(f"The saved graph's embedding, {op.name}, is not a table.")
    return shape.as_list()[0]


def switch_off(found: Survey, length: int) -> tuple[SavedGraph, dict[str, np.ndarray]]:
    """The graph with its feed, and its layers' answers to the probe inputs."""
    if settled := _steady(found, length):
        return settled
    nodes, rates = rewrites.without_dropout(read_meta(found.graph.meta), found.graph.weights)
    graph = replace(found.graph, meta=_as_meta(nodes))
    if not (rates and (settled := _steady(replace(found, graph=graph), length))):
        raise TextCNNError(
            "The saved graph has no one setting that turns its dropout and batch statistics off, "
            "so its answers would be arbitrary."
        )
    listed = ", ".join(f"{rate:.3g}" for rate in sorted(set(rates)))
    log.warning(f"The saved graph has dropout at a constant rate ({listed}), which is left out.")
    return settled


def _steady(found: Survey, length: int) -> tuple[SavedGraph, dict[str, np.ndarray]] | None:
    """Names do not tell which way a switch points. With training off, a text's logits are the
    same on every run and beside any other texts.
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
        return None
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
