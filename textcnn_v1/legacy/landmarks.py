"""Telling a saved graph's ids, logits and layers by what they do, since forks rename them."""

from collections.abc import Mapping

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.pruning import PLACEHOLDER_OPS, PURE_OPS, VARIABLE_OPS, Nodes

_GATHERS = ("Gather", "GatherV2", "ResourceGather")
_POOLS = ("MaxPool", "MaxPoolV2", "Max", "AvgPool", "TopKV2")
_ADDS = ("BiasAdd", "Add", "AddV2")
_SQUASHES = ("Softmax", "LogSoftmax", "Sigmoid")
_DECIDERS = ("ArgMax", "InTopK", "InTopKV2", "TopKV2")
_SOFTMAX_LOSSES = ("SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits")
_COPIES = ("Identity", "ReadVariableOp", "Cast", "Reshape", "ExpandDims", "Squeeze", "Switch")
_AFTER_LOGITS = ("Identity", "Reshape", "Squeeze", *_SQUASHES, *_DECIDERS)

type Output = tuple[tf.NodeDef, int]  # A node, and the number of one of its outputs.


def find_inputs(nodes: Nodes) -> list[tuple[Output, tf.NodeDef]]:
    """Each lookup in an embedding, after the tensor where its ids enter the network."""
    found = []
    for node in nodes:
        if node.op in _GATHERS and len(nodes.inputs(node)) > 1 and _feeds_weights(nodes, node):
            stored = all(n.op == "Assign" for n in _entrances(nodes, nodes.inputs(node)[0]))
            if stored and (ids := _ids_of(nodes, node)):
                found.append((ids, node))
    if not found:
        raise TextCNNError(
            "The saved graph looks up no ids in an embedding: it takes word vectors or other "
            "numbers that were made outside it, and those are not in the checkpoint."
        )
    return found


def _entrances(nodes: Nodes, node: tf.NodeDef) -> list[tf.NodeDef]:
    """What brings data to `node` from outside: placeholders but for switches, and impure ops."""

    def is_switch(node: tf.NodeDef) -> bool:
        shape = node.attr["shape"].shape
        return not shape.dim and node.attr["dtype"].type in (tf.bool, tf.float32)

    outer = (n for n in nodes.before(node) if n.op in PLACEHOLDER_OPS or n.op not in PURE_OPS)
    return [n for n in outer if n.op not in PLACEHOLDER_OPS or not is_switch(n)]


def _ids_of(nodes: Nodes, lookup: tf.NodeDef) -> Output | None:
    """A placeholder; or else the end of an input pipeline."""
    tensor = lookup.input[1]
    if (origin := nodes.origin(nodes.source(tensor), _COPIES)).op in PLACEHOLDER_OPS:
        return origin, 0
    entrances = _entrances(nodes, origin)
    if entrances and all(node.op in PLACEHOLDER_OPS for node in entrances):
        return entrances[0], 0
    if origin.op in ("DynamicPartition", "Unique"):  # These lookups begin by flattening the ids.
        tensor = next((n.input[0] for n in nodes.before(origin) if n.op == "Reshape"), tensor)
    return nodes.origin_tensor(tensor, ("Identity", "Cast")) if entrances else None


def tables_of(nodes: Nodes, lookups: list[tf.NodeDef]) -> list[str]:
    """The first embedding; or its parts, if it is partitioned."""
    ids = nodes.inputs(lookups[0])[1]
    parts = [n for n in lookups if ids.op == "DynamicPartition" and nodes.inputs(n)[1] == ids]
    return [nodes.origin(nodes.inputs(n)[0], _COPIES).name for n in parts or lookups[:1]]


def find_logits(nodes: Nodes, inputs: list[tf.NodeDef]) -> tf.NodeDef:
    """What the graph's prediction is taken from; or else its loss; or else where it ends."""
    forward = list({n.name: n for ids in inputs for n in _forward(nodes, ids)}.values())
    last = [n for n in forward if n.op in _SQUASHES + _DECIDERS and not _feeds_weights(nodes, n)]
    squashed = {n.name for node in last if node.op in _SQUASHES for n in nodes.after(node)[1:]}
    predictions = [node for node in last if node.name not in squashed]
    losses = [nodes.inputs(n)[0] for n in forward if n.op in _SOFTMAX_LOSSES or _is_sigmoid_loss(n)]
    named = [node for node in forward if node.name in ("output/scores", "output/add")]
    ends = [n for n in forward if not nodes.readers(n) and _is_linear(nodes, logits_at(nodes, n))]
    starts = predictions or losses or named or ends
    found = {node.name: node for node in (logits_at(nodes, start) for start in starts)}
    if not found:
        raise TextCNNError(
            "The saved graph has no prediction and no loss. If it is a classifier, name its scores "
            "with `output`."
        )
    if len(found) > 1:
        ids = sorted({node.name for node in inputs})
        other = f", or one of its inputs with `input`: {', '.join(ids)}" if ids[1:] else ""
        raise TextCNNError(
            f"The saved graph has several outputs. Choose one with `output`: "
            f"{', '.join(sorted(found))}{other}."
        )
    return found.popitem()[1]


def logits_at(nodes: Nodes, output: tf.NodeDef) -> tf.NodeDef:
    return nodes.origin(output, _AFTER_LOGITS)


def ends_in_sigmoid(nodes: Nodes, logits: tf.NodeDef, loss: str) -> bool:
    """Whether each column is a yes or no of its own. The loss outranks the last activation."""
    after = _forward(nodes, logits)
    kinds = {node.op for node in after}
    if "categorical" in loss or not kinds.isdisjoint(_SOFTMAX_LOSSES):
        return False
    sigmoid = "Sigmoid" in kinds or "binary" in loss
    return any(map(_is_sigmoid_loss, after)) or (sigmoid and "Softmax" not in kinds)


def _is_sigmoid_loss(node: tf.NodeDef) -> bool:
    """tf.nn.sigmoid_cross_entropy_with_logits is no single op; it compares logits with zeros."""
    return node.op == "GreaterEqual" and "zeros_like" in node.input[-1].rpartition("/")[2]


def _is_linear(nodes: Nodes, node: tf.NodeDef) -> bool:
    return nodes.origin(node, _ADDS).op == "MatMul"


def _forward(nodes: Nodes, start: tf.NodeDef) -> list[tf.NodeDef]:
    return [node for node in nodes.after(start) if "gradients" not in node.name]


def _feeds_weights(nodes: Nodes, node: tf.NodeDef) -> bool:
    return any(n.op in ("MatMul", "Conv2D") for n in _forward(nodes, node))


def convolutions(nodes: Nodes, weights: Mapping[str, np.ndarray]) -> list[tuple[tf.NodeDef, int]]:
    """Each convolution and its width, in the order in which they were built."""
    found = []
    for node in nodes:
        if node.op == "Conv2D" and len(inputs := nodes.inputs(node)) == 2:
            filters = nodes.origin(inputs[1], _COPIES)
            if filters.op in VARIABLE_OPS and weights[filters.name].ndim:
                found.append((node, len(weights[filters.name])))
    return found


def find_length(nodes: Nodes, ids: tf.NodeDef, weights: Mapping[str, np.ndarray]) -> int | None:
    """Up to TensorFlow 1.1 the input's shape was not saved; then the first pool's size tells."""
    shape = [dim.size for dim in ids.attr["shape"].shape.dim]
    if len(shape) == 2 and shape[1] > 0:
        return shape[1]
    for conv, width in convolutions(nodes, weights)[:1]:
        pool = _next(nodes, conv, _POOLS)
        if pool and pool.op == "MaxPool" and len(ksize := pool.attr["ksize"].list.i) == 4:
            return ksize[1] + (width - 1 if conv.attr["padding"].s == b"VALID" else 0)
    return None


def find_layers(
    nodes: Nodes, lookups: list[tf.NodeDef], logits: tf.NodeDef, weights: Mapping[str, np.ndarray]
) -> dict[str, str]:
    """The tensors that answer to `TextCNN.layers`, as far as the graph has them."""
    layers = {"embedding": lookups[0]} if len(lookups) == 1 else {}
    pool = None
    for conv, width in convolutions(nodes, weights):
        repeats = sum(name.partition(".")[0] == f"conv-{width}" for name in layers)
        key = f"{width}.{repeats + 1}" if repeats else width
        layers[f"conv-{key}"] = conv
        pool = _next(nodes, conv, (*_POOLS, "Conv2D"))
        if pool is None or pool.op == "Conv2D":
            continue
        active = nodes.inputs(pool)[0]
        add = next(iter(nodes.inputs(active)), conv)
        if add.op in _ADDS and nodes.inputs(add)[0] in nodes.after(conv)[1:]:
            layers[f"norm-{key}"] = nodes.inputs(add)[0]
        layers |= {f"relu-{key}": active, f"pool-{key}": pool}
    if pool and (joined := _next(nodes, pool, ("Concat", "ConcatV2"))):
        layers["features"] = joined
        if hidden := _next(nodes, joined, ("Tanh",)):
            layers["hidden"] = hidden
    return {name: f"{node.name}:0" for name, node in {**layers, "logits": logits}.items()}


def _next(nodes: Nodes, start: tf.NodeDef, kinds: tuple[str, ...]) -> tf.NodeDef | None:
    return next((node for node in nodes.after(start)[1:] if node.op in kinds), None)
