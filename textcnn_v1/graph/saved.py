"""Saved graphs: writing the literal one, and running any in a session."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.arrays import Arrays
from textcnn_v1.bundle import SavedGraph
from textcnn_v1.config import Architecture, Network, Sized
from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.graph.pruning import VARIABLE_OPS, Nodes, prune, read_meta
from textcnn_v1.graph.sessions import batch_slices, new_graph, new_session
from textcnn_v1.model import TextCNN


def literal_graph(
    config: Architecture, network: Callable | None = None
) -> tuple[SavedGraph, Arrays]:
    """model.py as TensorFlow 1.15 can import and train it; and zeros in its weights' shapes."""

    def checked(embedded: tf.Tensor, is_training: tf.Tensor) -> tf.Tensor:
        features: Any = network(embedded, is_training) if callable(network) else network
        shape = features.shape if tf.is_tensor(features) else tf.TensorShape(None)
        if shape.rank != 2 or not shape[1] or features.dtype != tf.float32:
            raise TextCNNError(f"network must give float32 features [B, H], not {features!r:.99}.")
        return features

    with new_graph().as_default():
        net = TextCNN(config=Sized.of(config), network=None if network is None else checked)
        tf.get_variable(net.names.step, initializer=0, trainable=False)
        meta = tf.train.Saver().export_meta_graph(strip_default_attrs=True, clear_devices=True)
    for node in meta.graph_def.node:
        node.attr.pop("_gradient_op_type", None)  # Only this package knows that gradient.
    layers = {layer: tensor.name for layer, tensor in net.layers.items()}
    feed = {net.dropout_keep_prob.name: 1.0}
    graph = SavedGraph(net.input_x.name, layers, feed, meta.SerializeToString(deterministic=True))
    return graph, {n: np.zeros(v.shape, v.dtype.as_numpy_dtype) for n, v in net.variables.items()}


def pure_ops(saved: SavedGraph) -> Nodes:
    nodes = read_meta(saved.meta)
    return prune(nodes, nodes.source(saved.layers.get("logits", "logits")))


class SessionPredictor(AbstractContextManager):
    """Has the methods of `predict.Predictor`. Threads may share one."""

    def __init__(
        self,
        saved: SavedGraph,
        config: Network,
        weights: Mapping[str, np.ndarray],
        threads: int = 0,
    ) -> None:
        nodes, weights = pure_ops(saved), saved.weights or weights
        self.config, self.input_x = config, saved.input_x
        self.feed = {t: v for t, v in saved.feed.items() if t.partition(":")[0] in nodes.by_name}
        self.tensors = {
            k: t for k, t in saved.layers.items() if t.partition(":")[0] in nodes.by_name
        }
        product = nodes.origin(nodes.source(self.tensors["logits"]), ("BiasAdd", "Add", "AddV2"))
        self.last = {"last": product.input[0]} if product.op == "MatMul" else {}
        setters, values = [], {}
        try:
            with tf.Graph().as_default() as graph:
                tf.import_graph_def(nodes.graph_def, name="")
                for name in (node.name for node in nodes if node.op in VARIABLE_OPS):
                    variable = graph.get_tensor_by_name(f"{name}:0")
                    values[value := tf.placeholder(weights[name].dtype)] = weights[name]
                    if variable.dtype == tf.resource:
                        setters.append(tf.raw_ops.AssignVariableOp(resource=variable, value=value))
                    else:
                        setters.append(tf.raw_ops.Assign(ref=variable, value=value).op)
            graph.finalize()
            self.session = new_session(graph, threads)
            self.session.run(setters, values)
        except (KeyError, TypeError, ValueError, tf.errors.OpError) as error:
            raise graph_error(error) from None

    def fetch(self, layer: str, ids: np.ndarray) -> np.ndarray:
        if not (tensor := (self.tensors | self.last).get(layer)):
            raise TextCNNError("The saved graph does not end in a linear layer.")
        batches = batch_slices(self.config, len(ids))
        return np.concatenate([self._run({layer: tensor}, ids[rows])[layer] for rows in batches])

    def layers(self, ids: np.ndarray) -> Arrays:
        return self._run(self.tensors, ids)

    def _run(self, tensors: dict[str, str], ids: np.ndarray) -> Arrays:
        fetches = {layer: t if ":" in t else f"{t}:0" for layer, t in tensors.items()}
        try:
            return self.session.run(fetches, {self.input_x: ids, **self.feed})
        except (TypeError, ValueError, tf.errors.OpError) as error:
            raise graph_error(error) from None

    def close(self) -> None:
        self.session.close()

    def __exit__(self, *_: object) -> None:
        self.close()


def graph_error(error: Exception) -> TextCNNError:
    return TextCNNError(f"The saved graph does not run: {cause_of(error)}")
