"""Handing a model over: to TensorFlow 1.15 as Britz saved his, or to TensorFlow Serving."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.config import Config
from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.files import exists, write_json, write_whole
from textcnn_v1.graph.meta import meta_graph
from textcnn_v1.graph.sessions import assign, new_graph, new_session
from textcnn_v1.legacy.pickles import processor_pickle
from textcnn_v1.model import TextCNN
from textcnn_v1.storage.checkpoints import write_state_file
from textcnn_v1.storage.stored import StoredModel

log = logging.getLogger(__name__)


def export(model: StoredModel, kind: str, out: Path) -> None:
    """`kind` is "tf1" or "savedmodel". The folder appears whole or not at all."""
    if kind not in ("tf1", "savedmodel"):
        raise TextCNNError(f"There is no format {kind!r}. Choose tf1 or savedmodel.")
    model.require_rebuilt("export")
    if exists(out) and not (out.is_dir() and not any(out.iterdir())):
        raise TextCNNError(f"{out} already exists. Pass another --out.")
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".export", dir=out.parent) as staging:
        folder = Path(staging, "model")
        try:
            (_write_tf1 if kind == "tf1" else _write_saved_model)(model, folder)
        except tf.errors.OpError as error:
            raise TextCNNError(f"Cannot write {out}: {cause_of(error)}") from None
        folder.replace(out)


def _write_tf1(model: StoredModel, folder: Path) -> None:
    step, vocabulary = model.step or 0, model.vocabulary
    prefix = folder / "checkpoints" / f"model-{step}"
    prefix.parent.mkdir(parents=True)
    with new_graph().as_default() as graph, new_session(graph) as session:
        net = TextCNN(config=model.config)
        counter = {net.names.step: tf.get_variable(net.names.step, initializer=0, trainable=False)}
        assign(session, net.variables | counter, model.weights | {net.names.step: np.array(step)})
        tf.train.Saver().save(session, str(prefix), write_meta_graph=False, write_state=False)
    write_whole(Path(f"{prefix}.meta"), meta_graph(model.config))
    write_state_file(prefix.parent, prefix.name, [prefix.name])
    if vocabulary and vocabulary.tokenizer.startswith("britz"):
        write_whole(folder / "vocab", processor_pickle(vocabulary.words, vocabulary.length))
    elif vocabulary:
        log.warning(
            f"VocabularyProcessor cannot express this model's tokenizer ({vocabulary.tokenizer}), "
            "so there is no vocab pickle. vocab.txt is a plain word list, in id order."
        )
    _write_lists(model, folder)


def _served(config: Config) -> TextCNN:
    net = TextCNN(config=config)
    for reader in net.dropout_keep_prob.consumers():  # The signature feeds nothing but ids.
        reader._update_input(1, tf.constant(1.0))
    return net


def _write_saved_model(model: StoredModel, folder: Path) -> None:
    lists = folder.with_name("lists")
    # Not `new_graph`: TensorFlow 2 wants resource variables.
    with tf.Graph().as_default() as graph, new_session(graph) as session:
        net = _served(model.config)
        assign(session, net.variables, model.weights)
        signature = tf.saved_model.build_signature_def(
            {"ids": _info(net.input_x)},
            {"logits": _info(net.scores), "probabilities": _info(net.probabilities)},
            tf.saved_model.PREDICT_METHOD_NAME,
        )
        builder = tf.saved_model.Builder(str(folder))
        builder.add_meta_graph_and_variables(
            session,
            [tf.saved_model.SERVING],
            {tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY: signature},
            assets_collection=[tf.constant(str(path)) for path in _write_lists(model, lists)],
            strip_default_attrs=True,
        )
        builder.save()


def _info(tensor: tf.Tensor) -> tf.TensorInfo:
    """TensorFlow's own `build_tensor_info` is deprecated."""
    dtype, shape = tensor.dtype.as_datatype_enum, tensor.shape.as_proto()
    return tf.TensorInfo(name=tensor.name, dtype=dtype, tensor_shape=shape)


def _write_lists(model: StoredModel, folder: Path) -> list[Path]:
    """The labels and the words, one a line, and the words again with their rules."""
    _write_lines(folder / "labels.txt", model.labels)
    if model.vocabulary:
        _write_lines(folder / "vocab.txt", model.vocabulary.words)
        write_json(folder / "vocabulary.json", model.vocabulary.as_dict())
    return sorted(path for path in folder.iterdir() if path.is_file())


def _write_lines(path: Path, items: Iterable[str]) -> None:
    lines = (item.replace("\n", "\\n").replace("\r", "\\r") + "\n" for item in items)
    write_whole(path, "".join(lines).encode(errors="backslashreplace"))
