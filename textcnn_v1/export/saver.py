"""The two exports that Saver writes: a run as Britz saved his, and a SavedModel."""

import logging
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.bundle import Bundle, SavedGraph, write_bundle
from textcnn_v1.files import write_whole
from textcnn_v1.graph.pruning import VARIABLE_OPS
from textcnn_v1.graph.saved import pure_ops
from textcnn_v1.graph.sessions import assign, new_graph, new_session
from textcnn_v1.legacy.pickles import PROCESSOR_RULES, processor_pickle
from textcnn_v1.names import NAMES
from textcnn_v1.runs.checkpoints import fingerprint, write_state_file

log = logging.getLogger(__name__)


def write_tf1(model: Bundle, saved: SavedGraph, folder: Path) -> None:
    step, vocabulary = model.step or 0, model.vocabulary
    prefix = folder / "checkpoints" / f"model-{step}"
    write_whole(Path(f"{prefix}.meta"), saved.meta)
    with new_graph().as_default() as graph, new_session(graph) as session:
        counter = {NAMES[model.config.names].step: np.array(step, np.int32)}
        _variables(session, model.weights | counter)
        tf.train.Saver().save(session, str(prefix), write_meta_graph=False, write_state=False)
    write_state_file(prefix.parent, prefix.name, [prefix.name])
    rules = vocabulary.rules().items() if vocabulary else set()
    if vocabulary and vocabulary.tokenizer.startswith("britz") and rules >= PROCESSOR_RULES.items():
        write_whole(folder / "vocab", processor_pickle(vocabulary.words, vocabulary.length))
    elif vocabulary:
        log.warning(
            f"VocabularyProcessor cannot express this model's text rules ({vocabulary.tokenizer}), "
            "so there is no vocab pickle. vocab.txt is a plain word list, in id order."
        )
    _write_lists(model, folder)
    write_bundle(replace(model, checkpoint_crc=fingerprint(prefix)), folder)


def write_saved_model(model: Bundle, saved: SavedGraph, folder: Path) -> None:
    nodes = pure_ops(saved)
    # Not `new_graph`: TensorFlow 2 wants resource variables, so they take the saved ones' place.
    with tf.Graph().as_default() as graph, new_session(graph) as session:
        ids = tf.placeholder(tf.int32, [None, model.config.sequence_length], "input_x")
        inputs = {saved.input_x: ids, **{t: tf.constant(x) for t, x in saved.feed.items()}}
        variables = _variables(session, model.weights)
        for node in (node for node in nodes if node.op in VARIABLE_OPS):
            variable = variables[node.name]
            inputs[node.name] = variable.handle if node.op == "VarHandleOp" else variable.value()
            if node.op != "VarHandleOp":
                node.op = "Placeholder"
        inputs = {t: x for t, x in inputs.items() if t.partition(":")[0] in nodes.by_name}
        (logits,) = tf.import_graph_def(nodes.graph_def, inputs, [saved.layers["logits"]], "cnn")
        sigmoid = model.config.multi_label or logits.shape[1] == 1
        probabilities = (tf.sigmoid if sigmoid else tf.nn.softmax)(logits)
        signature = tf.saved_model.build_signature_def(
            {"ids": _info(ids)},
            {"logits": _info(logits), "probabilities": _info(probabilities)},
            tf.saved_model.PREDICT_METHOD_NAME,
        )
        builder = tf.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(
            session,
            [tf.saved_model.SERVING],
            {tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY: signature},
            strip_default_attrs=True,
        )
        builder.save()
    _write_lists(model, folder / "assets")  # The assets collection would record their full paths.
    crc = fingerprint(folder / "variables" / "variables")
    write_bundle(replace(model, checkpoint_crc=crc), folder / "assets")


def _variables(session: tf.Session, weights: dict[str, np.ndarray]) -> dict[str, tf.Variable]:
    zeros = tf.zeros_initializer()
    variables = {n: tf.get_variable(n, w.shape, w.dtype, zeros) for n, w in weights.items()}
    assign(session, variables, weights)
    return variables


def _info(tensor: tf.Tensor) -> tf.TensorInfo:
    """TensorFlow's own `build_tensor_info` is deprecated."""
    dtype, shape = tensor.dtype.as_datatype_enum, tensor.shape.as_proto()
    return tf.TensorInfo(name=tensor.name, dtype=dtype, tensor_shape=shape)


def _write_lists(model: Bundle, folder: Path) -> None:
    """The labels and the words, one a line."""
    _write_lines(folder / "labels.txt", model.labels)
    if model.vocabulary:
        _write_lines(folder / "vocab.txt", model.vocabulary.words)


def _write_lines(path: Path, items: Iterable[str]) -> None:
    lines = (item.replace("\n", "\\n").replace("\r", "\\r") + "\n" for item in items)
    write_whole(path, "".join(lines).encode(errors="backslashreplace"))
