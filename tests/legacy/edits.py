"""Changed copies of the golden checkpoints."""

from contextlib import contextmanager

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.runs.checkpoints import read_checkpoint


@contextmanager
def edited_graph(run):
    """The saved graph and its nodes by name, written back afterwards."""
    path = next(run.rglob("*.meta"))
    meta = tf.MetaGraphDef.FromString(path.read_bytes())
    yield meta.graph_def, {node.name: node for node in meta.graph_def.node}
    path.write_bytes(meta.SerializeToString())


@contextmanager
def edited_weights(run):
    prefix = next(run.rglob("*.index")).with_suffix("")
    weights = {name: np.array(value) for name, value in read_checkpoint(prefix).items()}
    yield weights
    tf.raw_ops.SaveV2(
        prefix=str(prefix),
        tensor_names=list(weights),
        shape_and_slices=[""] * len(weights),
        tensors=list(weights.values()),
    )


def own_logits(run, tensor, ids, feed):
    """What the saved graph gives when TensorFlow imports and restores it whole."""
    path = next(run.rglob("*.meta"))
    meta = tf.MetaGraphDef.FromString(path.read_bytes())
    for node in meta.graph_def.node:
        node.attr.pop("_output_shapes", None)
    with tf.Graph().as_default(), tf.Session() as session:
        tf.train.import_meta_graph(meta).restore(session, str(path.with_suffix("")))
        return session.run(tensor, {"input_x:0": ids, "dropout_keep_prob:0": 1, **feed})
