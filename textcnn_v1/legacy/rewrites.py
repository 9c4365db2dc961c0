"""The two changes that make a training graph predict: ids are fed, and dropout is left out."""

import math
from collections.abc import Mapping

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.pruning import PLACEHOLDER_OPS, Nodes
from textcnn_v1.legacy.landmarks import Output

_ADDS, _DIVISIONS = ("Add", "AddV2"), ("Div", "RealDiv")


def fed_at(nodes: Nodes, inputs: list[Output]) -> tuple[Nodes, str]:
    """The graph with one int32 placeholder where the given tensors were read, and its name."""
    first, number = inputs[0]
    tensors = {f"{node.name}:{n}" for node, n in inputs} | {
        node.name for node, n in inputs if not n
    }
    reads = [(n, i) for n in nodes for i, tensor in enumerate(n.input) if tensor in tensors]
    if first.op in PLACEHOLDER_OPS:
        ids, kinds = first, [first.attr["dtype"].type]
        ids.op, ids.input[:] = "Placeholder", []
    else:
        ids = nodes.graph_def.node.add(name=f"{first.name}/fed_ids", op="Placeholder")
        lists = [
            first.attr[key].list.shape for key in ("_output_shapes", "output_shapes", "shapes")
        ]
        shapes = [shapes[number] for shapes in lists if shapes[number:]]
        ids.attr["shape"].shape.CopyFrom(shapes[0] if shapes else tf.TensorShape(None).as_proto())
        keys = ("SrcT", "Tindices", "T")  # A reader tells the type, whatever op made the tensor.
        kinds = [n.attr[key].type for n, _ in reads for key in keys if key in n.attr]
    if not kinds or kinds[0] not in (tf.int16, tf.int32, tf.int64, tf.float32, tf.float64):
        raise TextCNNError(f"The saved graph's {first.name} holds no ids. Name them with `input`.")
    ids.attr["dtype"].type, last = tf.int32.as_datatype_enum, ids
    if kinds[0] != tf.int32:
        last = nodes.graph_def.node.add(name=f"{ids.name}/as_saved", op="Cast", input=[ids.name])
        last.attr["SrcT"].type, last.attr["DstT"].type = ids.attr["dtype"].type, kinds[0]
    for node, i in reads:
        node.input[i] = last.name
    return Nodes(nodes.graph_def), ids.name


def without_dropout(nodes: Nodes, weights: Mapping[str, np.ndarray]) -> tuple[Nodes, list[float]]:
    """The graph without each `tf.nn.dropout` whose rate is a constant, and those rates."""
    rates = []
    for node in nodes:
        if node.op in ("Mul", "SelectV2") and len(inputs := nodes.inputs(node)) > 1:
            scaled, mask = inputs[:2] if node.op == "Mul" else inputs[1::-1]
            if scaled.op in ("Mul", *_DIVISIONS) and len(nodes.inputs(scaled)) == 2:
                keep = _keep_probability(nodes, nodes.origin(mask, ["Cast"]), weights) or math.nan
                scale = _constant(nodes, nodes.inputs(scaled)[1], weights)
                # Only if it makes up for what it drops is the mean of its output its input.
                if math.isclose(scale, 1 / keep if scaled.op == "Mul" else keep, rel_tol=1e-5):
                    node.op, node.input[:] = "Identity", scaled.input[:1]
                    rates.append(1 - keep)
    return Nodes(nodes.graph_def), rates


def _keep_probability(nodes: Nodes, mask: tf.NodeDef, weights: Mapping[str, np.ndarray]) -> float:
    """A mask is `floor(keep + noise)`, or `noise >= rate` from TensorFlow 1.14 on. Else NaN."""
    inputs = nodes.inputs(mask)
    if mask.op == "Floor" and inputs and inputs[0].op in _ADDS:
        inputs = nodes.inputs(inputs[0])[::-1]
    if mask.op not in ("Floor", "GreaterEqual") or len(inputs) != 2:
        return math.nan
    if nodes.origin(inputs[0], ("Mul", *_ADDS)).op != "RandomUniform":
        return math.nan
    value = _constant(nodes, inputs[1], weights)
    return value if mask.op == "Floor" else 1 - value


def _constant(
    nodes: Nodes, node: tf.NodeDef, weights: Mapping[str, np.ndarray], depth: int = 3
) -> float:
    """The value of a scalar that depends on nothing that is fed. Else NaN."""
    node = nodes.origin(node, ("Identity", "ReadVariableOp", "Switch"))
    if node.op == "Const" and not (tensor := node.attr["value"].tensor).tensor_shape.dim:
        return float(tf.make_ndarray(tensor)) if tensor.dtype == tf.float32 else math.nan
    if node.name in weights and not weights[node.name].ndim:
        return float(weights[node.name])
    if node.op not in ("Sub", *_DIVISIONS) or len(nodes.inputs(node)) != 2 or not depth:
        return math.nan
    a, b = (_constant(nodes, operand, weights, depth - 1) for operand in nodes.inputs(node))
    return a - b if node.op == "Sub" else a / (b or math.nan)
