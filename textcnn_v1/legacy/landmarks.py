"""Telling a saved graph's ids, logits and layers by what they do, since forks rename them."""

from collections.abc import Mapping

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.pruning import PLACEHOLDER_OPS, VARIABLE_OPS, Nodes

_GATHERS = ("Gather", "GatherV2", "ResourceGather")
_POOLS = ("MaxPool", "MaxPoolV2", "Max", "AvgPool", "TopKV2")
_ADDS = ("BiasAdd", "Add", "AddV2")
_SQUASHES = ("Softmax", "LogSoftmax", "Sigmoid")
_SOFTMAX_LOSSES = ("SoftmaxCrossEntropyWithLogits", "SparseSoftmaxCrossEntropyWithLogits")
_COPIES = ("Identity", "ReadVariableOp", "Cast", "Reshape", "ExpandDims", "Squeeze", "Switch")


def find_input(nodes: Nodes) -> tuple[tf.NodeDef, list[tf.NodeDef]]:
    """The placeholder of ids, and the lookups that read it."""
    lookups: dict[str, list[tf.NodeDef]] = {}
    for node in nodes:
        if node.op in _GATHERS and len(inputs := nodes.inputs(node)) > 1:
            table, ids = (nodes.origin(source, _COPIES) for source in inputs[:2])
            if ids.op in PLACEHOLDER_OPS and table.op not in PLACEHOLDER_OPS:
                lookups.setdefault(ids.name, []).append(node)
    if not lookups:
        raise TextCNNError(
            "The saved graph looks up no ids in an embedding: it takes word vectors or other "
            "numbers that were made outside it, and those are not in the checkpoint."
        )
    name = "input_x" if "input_x" in lookups else next(iter(lookups))
    return nodes.by_name[name], lookups[name]


def table_of(nodes: Nodes, lookup: tf.NodeDef) -> tf.NodeDef:
    return nodes.origin(nodes.inputs(lookup)[0], _COPIES)


def find_logits(nodes: Nodes, ids: tf.NodeDef) -> tuple[tf.NodeDef, bool]:
    """What the graph's prediction, or else its loss, is taken from; and if it is multi-label."""
    forward = [node for node in nodes.after(ids) if "gradients" not in node.name]
    softmax_losses = [node for node in forward if node.op in _SOFTMAX_LOSSES]
    # tf.nn.sigmoid_cross_entropy_with_logits is no single op; it compares the logits with zeros.
    sigmoid_losses = [
        node
        for node in forward
        if node.op == "GreaterEqual" and "zeros_like" in node.input[-1].rpartition("/")[2]
    ]
    squashes = [n for n in forward if n.op in _SQUASHES and not _feeds_weights(nodes, n)]
    deciders = [node for node in forward if node.op in ("ArgMax", "InTopK", "InTopKV2")]
    named = [node for node in forward if node.name in ("output/scores", "output/add")]
    for readers in (deciders, softmax_losses, sigmoid_losses, squashes, named):
        starts = readers if readers is named else [nodes.inputs(node)[0] for node in readers]
        found = [nodes.origin(node, ("Identity", "Reshape", *_SQUASHES)) for node in starts]
        if len({node.name for node in found}) == 1:
            sigmoid = any(node.op == "Sigmoid" for node in nodes.readers(found[0]))
            softmax = softmax_losses or any(node.op == "Softmax" for node in squashes)
            return found[0], bool(
                sigmoid_losses or (sigmoid and not softmax)
            ) and not softmax_losses
        if found:
            names = ", ".join(sorted({node.name for node in found}))
            raise TextCNNError(f"The saved graph has several outputs ({names}), not one.")
    raise TextCNNError("The saved graph is no classifier: it has no prediction and no loss.")


def _feeds_weights(nodes: Nodes, node: tf.NodeDef) -> bool:
    return any(n.op == "MatMul" and "gradients" not in n.name for n in nodes.after(node))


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
