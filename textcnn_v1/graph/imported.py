"""Running the graph that a checkpoint was saved with, in place of ours."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.graph.predictor import Predictor
from textcnn_v1.graph.sessions import new_session


@dataclass(frozen=True)
class SavedGraph:
    """The ops from ids to logits, already checked by `legacy.meta_files`."""

    graph_def: bytes = field(repr=False)
    input_x: str
    layers: dict[str, str]  # Tensor names, under the keys of `TextCNN.layers`.
    feed: dict[str, Any]  # The placeholders' values that switch training off.
    weights: dict[str, np.ndarray] = field(repr=False)  # By the graph's own names.


class Imported(Predictor):
    def __init__(self, saved: SavedGraph, sizes: tuple[int, int, int], threads: int = 0) -> None:
        with tf.Graph().as_default() as graph:
            tf.import_graph_def(tf.GraphDef.FromString(saved.graph_def), name="")
            setters, values = [], {}
            for name, weight in saved.weights.items():
                variable = graph.get_tensor_by_name(f"{name}:0")
                value = tf.placeholder(tf.as_dtype(weight.dtype))
                values[value] = weight
                if variable.dtype == tf.resource:
                    setters.append(tf.raw_ops.AssignVariableOp(resource=variable, value=value))
                else:
                    setters.append(tf.raw_ops.Assign(ref=variable, value=value).op)
        graph.finalize()
        session = new_session(graph, threads)
        session.run(setters, values)
        tensor = graph.get_tensor_by_name
        layers = {layer: tensor(name) for layer, name in saved.layers.items()}
        super().__init__(session, tensor(saved.input_x), layers, saved.feed, sizes)

    def run(self, fetches: Any, ids: np.ndarray) -> Any:
        try:
            return super().run(fetches, ids)
        except tf.errors.OpError as error:
            raise graph_error(error) from None


def graph_error(error: Exception) -> TextCNNError:
    return TextCNNError(f"The saved graph does not run: {cause_of(error)}")
