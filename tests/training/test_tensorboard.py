"""What TensorBoard's graph and projector tabs read."""

import re

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

import textcnn_v1
from tests.shared import TINY


def mean_of_words(embedded, is_training):
    return tf.reduce_mean(embedded, 1) @ tf.get_variable("W", [embedded.shape[2], 3])


@pytest.mark.parametrize(
    ("settings", "layers"),
    [
        ({"preset": "britz"}, ["conv-pool-3", "conv-pool-4", "conv-pool-5"]),
        ({"preset": "brightmart", "filter_sizes": [6]}, ["conv-pool-6", "is_training", "dense"]),
        ({"preset": "britz", "network": mean_of_words}, ["network"]),
    ],
)
def test_the_graph_has_one_box_for_each_layer(tmp_path, sample, settings, layers):
    textcnn_v1.train(*sample, tmp_path, steps=1, **TINY, **settings).close()
    (file,) = tmp_path.glob("summaries/train/events.*")
    events = map(tf.Event.FromString, tf.data.TFRecordDataset(str(file)).as_numpy_iterator())
    (graph_def,) = (tf.GraphDef.FromString(event.graph_def) for event in events if event.graph_def)
    always = "input_x input_y dropout_keep_prob embedding features dropout output loss".split()
    assert {node.name.partition("/")[0] for node in graph_def.node} == {*always, *layers}
    with tf.Graph().as_default():
        tf.import_graph_def(graph_def)  # It refuses an edge that leads nowhere.


def test_the_projector_gets_the_best_embedding_and_its_words_from_a_moved_run(tmp_path, sample):
    texts, labels = [f"{text} bell\a" for text in sample[0][:128]], sample[1][:128]
    dev = texts, ["negative" if label == "positive" else "positive" for label in labels]
    settings = {"preset": "brightmart", "steps": 30, "evaluate_every": 10, "learning_rate": 0.01}
    settings |= {"batch_norm": False, "filter_sizes": [1], **TINY}
    with textcnn_v1.train(texts, labels, tmp_path / "run", dev=dev, **settings) as model:
        assert model.stored.step < 30  # The more it learns, the worse it does on that dev data.
    logs = (tmp_path / "run").rename(tmp_path / "moved") / "summaries/train"
    tensor, words = re.findall('"(.*?)"', (logs / "projector_config.pbtxt").read_text())
    table = tf.train.load_variable(tf.train.latest_checkpoint(str(logs)), tensor)
    np.testing.assert_array_equal(table, model.stored.weights["Embedding_1"])
    lines = (logs / words).read_text(encoding="utf-8").splitlines()
    assert len(lines) == len(table) and r"'bell\x07'" in lines
    assert lines.index("great") == model.encode(["great"])[0, 0]
