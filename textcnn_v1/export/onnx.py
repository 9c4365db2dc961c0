"""The literal graph, frozen and converted. It is kept only if onnxruntime gives its answers."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import tensorflow.compat.v1 as tf

from textcnn_v1.bundle import Bundle, SavedGraph, write_bundle
from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.files import write_json, write_whole
from textcnn_v1.graph.forms import TOLERANCE, difference, probe_ids
from textcnn_v1.graph.pruning import VARIABLE_OPS
from textcnn_v1.graph.saved import SessionPredictor, pure_ops

log = logging.getLogger(__name__)

OPSET = 15
MOST_BYTES = 2_000_000_000  # Protocol buffers hold no more.


def write_onnx(model: Bundle, saved: SavedGraph, folder: Path) -> None:
    if not all(map(find_spec, ("tf2onnx", "onnxruntime", "tokenizers"))):
        raise TextCNNError('The ONNX export is an extra. Run: pip install "textcnn-v1[onnx]"')
    if sum(weight.nbytes for weight in model.weights.values()) > MOST_BYTES:
        raise TextCNNError("An ONNX file holds 2 GB of weights at most. Export as savedmodel.")
    from textcnn_v1.export.tokenizer import tokenizer_json

    write_whole(folder / "model.onnx", _converted(model, saved))
    if model.vocabulary and (rules := tokenizer_json(model.vocabulary)):
        write_whole(folder / "tokenizer.json", rules.encode())
    else:
        log.warning(
            "This model's text rules cannot be written as a tokenizer.json, so there is none. "
            "model.onnx takes the ids that encode() gives."
        )
    threshold = model.threshold if model.config.multi_label else None
    write_json(folder / "labels.json", {"labels": model.labels, "threshold": threshold})
    write_bundle(replace(model, checkpoint_crc=None), folder)


def _converted(model: Bundle, saved: SavedGraph) -> bytes:
    import onnxruntime
    import tf2onnx

    names = {f"{name}:0": name for name in ("ids", "logits", "probabilities")}
    ids = probe_ids(model.config.sequence_length, model.config.vocab_size)
    try:
        converted, _ = tf2onnx.convert.from_graph_def(
            _frozen(model, saved),
            "textcnn",
            ["ids:0"],
            [*names][1:],
            OPSET,
            tensors_to_rename=names,
        )
        content = converted.SerializeToString()
        session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
        (logits,) = session.run(["logits"], {"ids": ids})
    except Exception as error:  # Neither library has a class for its errors.
        raise TextCNNError(f"This network cannot be written in ONNX: {cause_of(error)}") from None
    with SessionPredictor(saved, model.config, model.weights) as literal:
        if difference(literal.fetch("logits", ids), logits) > 10 * TOLERANCE:
            raise TextCNNError("This network gives other answers in ONNX. Export as savedmodel.")
    return content


def _frozen(model: Bundle, saved: SavedGraph) -> tf.GraphDef:
    """Weights and switches become constants, which lets the converter drop what only trains."""
    nodes = pure_ops(saved)
    values = model.weights | {tensor.partition(":")[0]: x for tensor, x in saved.feed.items()}
    for node in nodes:
        if node.op in ("Select", "SelectV2") and node.input[0] == "is_training":
            _become(node, "Identity", node.input[2:], T=node.attr["T"])
        elif node.op in ("PlaceholderWithDefault", "ReadVariableOp"):
            _become(node, "Identity", node.input, T=node.attr["dtype"])
        elif node.op in (*VARIABLE_OPS, "RandomUniform") or node.name in values:
            # Dropout that keeps everything does so whatever number it draws.
            value = tf.make_tensor_proto(values.get(node.name, 0.5))
            kind = tf.AttrValue(type=value.dtype)
            _become(node, "Const", [], value=tf.AttrValue(tensor=value), dtype=kind)
    with tf.Graph().as_default() as graph:
        ids = tf.placeholder(tf.int32, [None, model.config.sequence_length], "ids")
        (logits,) = tf.import_graph_def(
            nodes.graph_def, {saved.input_x: ids}, [saved.layers["logits"]], "cnn"
        )
        squash = tf.sigmoid if model.config.multi_label or logits.shape[1] == 1 else tf.nn.softmax
        squash(tf.identity(logits, "logits"), name="probabilities")
    return graph.as_graph_def()


def _become(node: tf.NodeDef, op: str, inputs: Iterable[str], **attributes: tf.AttrValue) -> None:
    node.CopyFrom(tf.NodeDef(name=node.name, op=op, input=inputs, attr=attributes))
