"""A checkpoint that `tf.train.Saver` wrote, by itself or for an Estimator."""

from pathlib import Path

import tensorflow.compat.v1 as tf

from textcnn_v1.graph.pruning import Nodes, read_meta
from textcnn_v1.legacy.discovery import meta_file
from textcnn_v1.legacy.source import Source, read_message
from textcnn_v1.runs.checkpoints import read_checkpoint


def read(prefix: Path) -> Source:
    saved, nodes = read_checkpoint(prefix), None
    if (path := meta_file(prefix)).is_file():
        nodes = read_meta(path.read_bytes(), path)
    elif (path := prefix.with_name("graph.pbtxt")).is_file():  # An Estimator's copy.
        nodes = Nodes(read_message(path, tf.GraphDef()))
    return Source("checkpoint", prefix, path, nodes, saved)
