"""A frozen graph: one file, in which constants have taken the variables' place."""

import math
from pathlib import Path

import tensorflow.compat.v1 as tf

from textcnn_v1.arrays import Arrays
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.pruning import VARIABLE_OPS, Nodes
from textcnn_v1.legacy.source import Source, read_message
from textcnn_v1.limits import MAX_WEIGHTS


def read(path: Path) -> Source:
    graph_def = read_message(path, tf.GraphDef())
    if any(node.op in VARIABLE_OPS for node in graph_def.node):
        raise TextCNNError(f"{path} is not frozen: it lacks its weights. Name its checkpoint.")
    weights = thaw(graph_def, path)
    return Source("frozen graph", path, path, Nodes(graph_def), weights)


def thaw(graph_def: tf.GraphDef, path: Path) -> Arrays:
    """Makes a variable of each constant array of floats, and returns their values."""
    weights, total = {}, 0
    for node in (node for node in graph_def.node if node.op == "Const" and not node.input):
        tensor = node.attr["value"].tensor
        shape = [dim.size for dim in tensor.tensor_shape.dim]
        if tensor.dtype in (tf.float32, tf.float64) and min(shape, default=0) > 0:
            if (total := total + math.prod(shape)) > MAX_WEIGHTS:
                raise TextCNNError(f"The saved graph's {node.name} has an absurd shape.")
            try:
                weights[node.name] = tf.make_ndarray(tensor)
            except ValueError:
                raise TextCNNError(f"{path} is damaged: {node.name} has the wrong size.") from None
            node.op = "VariableV2"
            node.attr["shape"].shape.CopyFrom(tensor.tensor_shape)
            del node.attr["value"]
    return weights
