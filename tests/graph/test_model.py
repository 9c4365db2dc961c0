import os
import sys

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

import textcnn_v1
from tests.shared import only_in_ci, succeed
from textcnn_v1.config import PRESETS, Sized
from textcnn_v1.graph.saved import literal_graph


def chain_to(tensor):
    """The ops from the convolution to `tensor`, along first inputs."""
    ops = [tensor.op]
    while ops[0].type != "Conv2D":
        ops.insert(0, ops[0].inputs[0].op)
    return ops


@pytest.mark.parametrize("preset", PRESETS)
def test_the_saved_graph_has_the_literal_ops(preset):
    config = Sized.of(PRESETS[preset], sequence_length=20, vocab_size=30, num_classes=3)
    with tf.Graph().as_default() as graph:
        tf.train.import_meta_graph(tf.MetaGraphDef.FromString(literal_graph(config)[0].meta))
    pools = [op for op in graph.get_operations() if op.type == "MaxPool"]
    for pool, k in zip(pools, config.filter_sizes, strict=True):
        ops = chain_to(pool.outputs[0])
        norm = ["Mul", "AddV2"] if config.batch_norm else []
        assert [op.type for op in ops] == ["Conv2D", *norm, "BiasAdd", "Relu", "MaxPool"]
        image, filters = ops[0].inputs
        assert image.shape.as_list() == [None, 20, config.embedding_size, 1]
        assert filters.shape == [k, config.embedding_size, 1, config.num_filters]
        assert ops[0].get_attr("padding") == pool.get_attr("padding") == b"VALID"
        assert ops[0].get_attr("strides") == [1, 1, 1, 1]
        assert pool.get_attr("ksize") == [1, 20 - k + 1, 1, 1]
    switch = graph.get_tensor_by_name("is_training:0")
    selects = [op for op in switch.consumers() if op.type == "Select"]
    assert len(selects) == len(graph.get_collection(tf.GraphKeys.UPDATE_OPS))
    assert len(selects) == (2 * len(pools) if config.batch_norm else 0)
    assert not tf.Session(graph=graph).run(switch)


def test_britzs_own_loop_trains_it():
    x = np.array([[1, 2, 3, 0], [4, 5, 6, 7]])
    with tf.Graph().as_default(), tf.Session() as session:
        cnn = textcnn_v1.TextCNN(
            sequence_length=4,
            num_classes=2,
            vocab_size=8,
            embedding_size=6,
            filter_sizes=[2, 3],
            num_filters=5,
            l2_reg_lambda=0.01,
        )
        step = tf.Variable(0, name="global_step", trainable=False)
        optimizer = tf.train.AdamOptimizer(0.05)
        train_op = optimizer.apply_gradients(optimizer.compute_gradients(cnn.loss), step)
        session.run(tf.global_variables_initializer())
        feed = {cnn.input_x: x, cnn.input_y: np.eye(2), cnn.dropout_keep_prob: 1.0}
        for _ in range(40):
            session.run(train_op, feed)
        assert session.run(cnn.accuracy, feed) == 1
        assert session.run(cnn.predictions, feed).tolist() == [0, 1]
        shapes = {
            "W": (8, 6),
            "embedded_chars": (2, 4, 6),
            "embedded_chars_expanded": (2, 4, 6, 1),
            "h_pool": (2, 1, 1, 10),
            "h_pool_flat": (2, 10),
            "h_drop": (2, 10),
            "scores": (2, 2),
        }
        assert {name: session.run(getattr(cnn, name), feed).shape for name in shapes} == shapes


def test_eager_code_keeps_working(default_run):
    textcnn_v1.load(default_run).predict(["fine"])
    assert tf.executing_eagerly()
    assert (tf.Variable(2.0) * 3).numpy() == 6


ONEDNN_PROGRAM = """
import numpy as np, tensorflow.compat.v1 as tf
import textcnn_v1
with tf.Graph().as_default(), tf.Session() as session:
    net = textcnn_v1.TextCNN(12, 2, 20, 16, [3], 8)
    step = tf.train.AdamOptimizer().minimize(net.loss)
    session.run(tf.global_variables_initializer())
    feed = {net.input_x: np.ones((2, 12)), net.input_y: np.eye(2), net.dropout_keep_prob: 1}
    ran = tf.RunMetadata()
    session.run(step, feed, tf.RunOptions(output_partition_graphs=True), ran)
print(*{node.op for graph in ran.partition_graphs for node in graph.node})
"""


@only_in_ci
def test_onednn_does_not_take_the_convolutions_gradients():
    environment = {**os.environ, "TF_ENABLE_ONEDNN_OPTS": "1"}
    ops = succeed(sys.executable, "-c", ONEDNN_PROGRAM, env=environment).stdout.split()
    assert {op for op in ops if "Backprop" in op} == {"Conv2DBackpropInput", "Conv2DBackpropFilter"}
