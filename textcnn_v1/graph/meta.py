"""The `.meta` file: the literal graph, in a form that TensorFlow 1.15 can import and train."""

import tensorflow.compat.v1 as tf

from textcnn_v1.config import Config
from textcnn_v1.graph.sessions import new_graph
from textcnn_v1.model import TextCNN


def meta_graph(config: Config) -> bytes:
    with new_graph().as_default():
        net = TextCNN(config=config)
        tf.get_variable(net.names.step, initializer=0, trainable=False)
        meta = tf.train.Saver().export_meta_graph(strip_default_attrs=True, clear_devices=True)
    for node in meta.graph_def.node:
        node.attr.pop("_gradient_op_type", None)  # Only this package knows that gradient.
    return meta.SerializeToString(deterministic=True)
