"""Forks change ops without changing names."""

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

import textcnn_v1
from tests.legacy.edits import edited_graph, own_logits
from tests.shared import GOLDEN, copy_of, golden
from textcnn_v1 import TextCNNError
from textcnn_v1.bundle import Fit


def tanh_for_relu(nodes):
    next(n for n in nodes if n.op == "Relu" and "-4/" in n.name).op = "Tanh"


def same_for_valid(nodes):
    for node in nodes:
        if node.op == "Conv2D" and "-5/" in node.name:
            node.attr["padding"].s, node.attr["strides"].list.i[2] = b"SAME", 16
        if node.op == "MaxPool" and "-5/" in node.name:
            node.attr["ksize"].list.i[1] += 4


def other_epsilon(nodes):
    for node in nodes:
        if node.op.startswith("FusedBatchNorm"):
            node.attr["epsilon"].f = 2e-5


@pytest.mark.parametrize(
    ("case", "edit", "layer"),
    [
        ("britz", tanh_for_relu, "relu-4"),
        ("britz", same_for_valid, "conv-5"),
        ("brightmart-bn", other_epsilon, "norm-3"),
    ],
)
def test_an_edited_graph_gives_its_own_logits(tmp_path, cli, case, edit, layer):
    run, (_, expected) = copy_of(GOLDEN / case, tmp_path), golden(case)
    with edited_graph(run) as (graph, _):
        edit(graph.node)
    tensor, feed = (
        ("output/scores:0", {})
        if case == "britz"
        else ("output/add:0", {"is_training_flag:0": False})
    )
    wanted = own_logits(run, tensor, expected["input_x"], feed)
    assert np.abs(wanted - expected["logits"]).max() > 5e-5
    np.testing.assert_allclose(textcnn_v1.load(run).logits(expected["input_x"]), wanted, 0, 1e-5)
    result = cli("compare", run, "--json")
    assert (result.status, result.json["first_divergence"]) == (1, layer)
    assert cli("compare", GOLDEN / case, run, "--json").json["first_divergence"] == layer
    assert "its saved graph" in cli("inspect", run).out
    assert cli("export", run, "--format", "tf1", "--out", "x").status == 2
    assert cli("export", run, "--format", "savedmodel", "--out", "x").status == 0
    np.testing.assert_allclose(textcnn_v1.load("x").logits(expected["input_x"]), wanted, 0, 1e-5)


def test_a_clip_that_probes_would_miss_is_not_rebuilt(tmp_path):
    run = copy_of(GOLDEN / "britz", tmp_path)
    with edited_graph(run) as (graph, _):
        next(node for node in graph.node if node.op == "Relu").op = "Relu6"
    assert textcnn_v1.load(run).stored.fit is Fit.DIFFERS


def save_rewrite(folder, finish):
    """Another network with other names, in TensorFlow 2's variables; returns ids and logits."""
    with tf.Graph().as_default(), tf.Session() as session:
        tf.get_variable_scope().set_initializer(tf.random_uniform_initializer(-1, 1, seed=1))
        tf.set_random_seed(0)
        x = tf.placeholder(tf.int64, [None, None], "tokens")
        rate, testing = tf.placeholder(tf.float32, [], "p"), tf.placeholder(tf.bool, [], "mode")
        embedded = tf.nn.embedding_lookup(tf.get_variable("table", [9, 4]), x)
        conv = tf.nn.conv1d(embedded, tf.get_variable("f", [2, 4, 5]), 1, "VALID")
        features = finish(tf.reduce_max(conv, 1), rate, testing)
        logits = features @ tf.get_variable("out", [5, 3])
        tf.argmax(tf.nn.softmax(logits), 1)
        session.run(tf.global_variables_initializer())
        tf.train.Saver().save(session, str(folder / "best"))
        ids = [[1, 2, 3, 4], [8, 7, 0, 0]]
        return ids, session.run(logits, {x: ids, rate: 0, testing: True})


def test_a_dropout_rate_and_a_reversed_switch_are_found(tmp_path):
    def finish(h, rate, testing):
        h = tf.cond(testing, lambda: h * 2, lambda: h - tf.reduce_mean(h, 0))
        return tf.nn.dropout(h, rate=rate)

    ids, logits = save_rewrite(tmp_path, finish)
    np.testing.assert_allclose(textcnn_v1.load(tmp_path).logits(ids), logits, atol=1e-6)


@pytest.mark.parametrize(
    "finish",
    [
        lambda h: h * tf.floor(0.5 + tf.random_uniform(tf.shape(h))),
        lambda h: h / 0.9 * tf.floor(0.5 + tf.random_uniform(tf.shape(h))),
        lambda h: tf.nn.dropout(h - tf.reduce_mean(h, 0), rate=0.5),
    ],
    ids=["unscaled", "wrongly scaled", "batch statistics"],
)
def test_training_that_cannot_be_switched_off_is_refused(tmp_path, finish):
    save_rewrite(tmp_path, lambda h, *_: finish(h))
    with pytest.raises(TextCNNError, match="dropout"):
        textcnn_v1.load(tmp_path)


@pytest.mark.parametrize(
    "dropout",
    [
        lambda h: tf.nn.dropout(h, rate=0.25),
        lambda h: tf.nn.dropout(h, rate=tf.constant(0.25)),
        lambda h: h / 0.75 * tf.floor(0.75 + tf.random_uniform(tf.shape(h))),  # Up to 1.13.
    ],
)
def test_a_constant_dropout_rate_is_left_out(tmp_path, cli, dropout):
    ids, logits = save_rewrite(tmp_path / "without", lambda h, *_: h)
    save_rewrite(tmp_path / "with", lambda h, *_: dropout(h))
    np.testing.assert_allclose(textcnn_v1.load(tmp_path / "with").logits(ids), logits, atol=1e-6)
    assert "constant rate (0.25), which is left out" in cli("inspect", "with").err


def test_text_is_refused_where_the_pipeline_is_unknown(tmp_path):
    save_rewrite(tmp_path, lambda h, *_: h)
    (tmp_path / "vocab.txt").write_text("".join(f"word{i}\n" for i in range(9)))
    with pytest.raises(TextCNNError, match="only ids"):
        textcnn_v1.load(tmp_path).predict(["word1"])
