"""Graphs and sessions, set up the same way everywhere."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.config import Network
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.onednn import PlainProductsGraph

IDS_PER_BATCH = 16_384  # For evaluation and prediction; about what stays in the CPU's cache.


def new_graph(kind: type[tf.Graph] = tf.Graph) -> tf.Graph:
    """A graph whose `get_variable` makes TensorFlow 1's own kind of variable.

    TensorFlow 1.15 can import those, and they are never copied. A resource variable is copied
    whole at each dense update once `embedding_lookup` has read it.
    """
    with kind().as_default() as graph:
        tf.get_variable_scope().set_use_resource(False)
    return graph


@contextmanager
def training_graph() -> Iterator[tf.Graph]:
    # init_scope hides the graph from a caller's GradientTape, which expects real MatMuls.
    with new_graph(PlainProductsGraph).as_default() as graph, tf.init_scope():
        yield graph


def session_config(threads: int = 0) -> tf.ConfigProto:
    """With 0 threads, TensorFlow uses every core. It uses no GPU, where products default to TF32,
    and where the fast block's compressed-row kernels would need sorted, distinct columns.
    """
    _check_not_forked()
    return tf.ConfigProto(
        allow_soft_placement=True,
        device_count={"GPU": 0},
        intra_op_parallelism_threads=threads,
        inter_op_parallelism_threads=threads,
    )


def training_config(threads: int = 0) -> tf.ConfigProto:
    """Without Grappler, which takes a second over a run's fetches and makes no step faster."""
    config = session_config(threads)
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return config


def new_session(graph: tf.Graph, threads: int = 0) -> tf.Session:
    return _Session(graph=graph, config=session_config(threads))


class _Session(tf.Session):
    def run(self, *arguments: Any, **options: Any) -> Any:
        _check_not_forked()
        return super().run(*arguments, **options)


_first_process = cache(os.getpid)


def _check_not_forked() -> None:
    """The first session starts threads that all later ones wait for, and a fork loses them."""
    if _first_process() != os.getpid():
        raise TextCNNError(
            "TensorFlow cannot run in a process that was forked after it had run. Load this model "
            "in each worker and not before the fork, or start the workers with spawn or forkserver."
        )


def assign(
    session: tf.Session, variables: Mapping[str, tf.Variable], values: Mapping[str, np.ndarray]
) -> None:
    """Set variables by feeding their initialisers, which adds no op to the graph."""
    for name, variable in variables.items():
        if name not in values:
            raise TextCNNError(f"The checkpoint has no variable {name!r}.")
        if (found := np.shape(values[name])) != (wanted := tuple(variable.shape)):
            raise TextCNNError(f"{name} is {found} in the checkpoint, but {wanted} in the model.")
    feed = {v.initializer.inputs[1]: values[name] for name, v in variables.items()}
    session.run([v.initializer for v in variables.values()], feed)


def batch_slices(config: Network, texts: int) -> Iterator[slice]:
    size = max(1, IDS_PER_BATCH // config.sequence_length)
    return (slice(start, start + size) for start in range(0, texts, size))
