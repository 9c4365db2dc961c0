"""A TensorFlow 1 SavedModel, as Estimators export. Signatures can be wrong, so none is read."""

from pathlib import Path

import tensorflow.compat.v1 as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.pruning import VARIABLE_OPS, Nodes
from textcnn_v1.legacy.discovery import find_prefix
from textcnn_v1.legacy.frozen import thaw
from textcnn_v1.legacy.source import Source, read_message
from textcnn_v1.runs.checkpoints import read_checkpoint


def read(path: Path) -> Source:
    metas = read_message(path, SavedModel()).meta_graphs or [tf.MetaGraphDef()]
    meta = max(metas, key=lambda meta: tf.saved_model.SERVING in meta.meta_info_def.tags)
    if not meta.graph_def.node:
        raise TextCNNError(f"{path} is cut short or damaged. Get the file again.")
    if meta.HasField("object_graph_def"):
        raise TextCNNError(
            f"{path.parent} is a SavedModel of TensorFlow 2, which keeps its network in functions. "
            "If it is a Keras model, save it as .h5 with Keras 2."
        )
    if any(node.op in VARIABLE_OPS for node in meta.graph_def.node):
        saved = read_checkpoint(find_prefix(path.parent / "variables" / "variables"))
    else:
        saved = thaw(meta.graph_def, path)
    return Source("SavedModel", path, path, Nodes(meta.graph_def), saved)
