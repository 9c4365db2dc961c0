"""A user's own network, an edited model.py, and a recipe with an ingredient taken out."""

import json
import re
import shutil
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf2
import tensorflow.compat.v1 as tf

import textcnn_v1
from tests.shared import ROOT, TINY, assert_same_run, only_in_ci, succeed
from tests.training.networks import mine
from textcnn_v1 import TextCNNError, model
from textcnn_v1.graph.sessions import session_config

TEXTS = ["a wonderful film", "the food was cold and awful", ""]


def test_an_own_network_trains_and_reopens_without_its_function(tmp_path, sample, cli):
    settings = {"embedding_size": 8, "learning_rate": 0.01, "steps": 200}
    trained = textcnn_v1.train(*sample, tmp_path / "run", network=mine, **settings)
    assert trained.evaluate(*sample)["accuracy"] > 0.85
    assert trained.features(TEXTS).shape == (3, 12)
    for kind in ("tf1", "savedmodel"):
        trained.export(tmp_path / kind, kind)
    for name in ("run", "run/checkpoints/model-200", "tf1", "savedmodel"):
        lines = cli("predict", name, "--json", *(f"--text={t}" for t in TEXTS[:2])).json_lines
        assert [line["label"] for line in lines] == ["positive", "negative"]
    served = tf2.saved_model.load(str(tmp_path / "savedmodel"))
    outputs = served.signatures["serving_default"](ids=tf2.constant(trained.encode(TEXTS)))
    np.testing.assert_allclose(outputs["probabilities"], trained.predict_proba(TEXTS), atol=1e-6)
    assert cli("inspect", "run").status == cli("compare", "run", "tf1").status == 0
    assert "its saved graph" in cli("explain", "run", "--text", "fine").err


def test_an_own_network_resumes_exactly_and_only_with_its_function(tmp_path, sample):
    settings = {"network": mine, "embedding_size": 8, "evaluate_every": 5}
    textcnn_v1.train(*sample, tmp_path / "whole", steps=10, **settings)
    textcnn_v1.train(*sample, tmp_path / "parts", steps=5, **settings)
    for other in (None, lambda *inputs: 2 * mine(*inputs)):
        with pytest.raises(TextCNNError, match="another network"):
            textcnn_v1.train(*sample, tmp_path / "parts", steps=10, resume=True, network=other)
    textcnn_v1.train(*sample, tmp_path / "parts", steps=10, resume=True, network=mine)
    assert_same_run(tmp_path / "whole", tmp_path / "parts")


@pytest.mark.parametrize(
    ("network", "message"),
    [
        (lambda x, _: x, r"features \[B, H\]"),
        ("mine", r"features \[B, H\]"),
        (lambda x, _: tf.nn.dropout(tf.reduce_max(x, 1), rate=0.5), "random"),
        (lambda x, _: tf.raw_ops.Print(input=tf.reduce_max(x, 1), data=[x]), "op Print"),
    ],
)
def test_a_network_that_could_not_be_reopened_is_refused_at_once(
    tmp_path, sample, network, message
):
    with pytest.raises(TextCNNError, match=message):
        textcnn_v1.train(*sample, tmp_path / "run", network=network, **TINY)
    assert not (tmp_path / "run").exists()


def in_a_copy(tmp_path, change, program):
    """Runs the program beside a changed copy of the package."""
    ignored = shutil.ignore_patterns("__pycache__")
    change(shutil.copytree(ROOT / "textcnn_v1", tmp_path / "textcnn_v1", ignore=ignored))
    start = f"""
import json, sys, textcnn_v1
from textcnn_v1.data.named import load_named
assert textcnn_v1.__file__.startswith({str(tmp_path)!r})
sample = load_named("sample").train
def train(**settings):
    labels = [label for (label,) in sample.labels]
    return textcnn_v1.train(sample.texts, labels, steps=20, **{TINY}, **settings)
"""
    return succeed(sys.executable, "-c", start + program, cwd=tmp_path)


@only_in_ci
def test_an_edited_model_is_what_trains_and_predicts(tmp_path, sample):
    def tanh_for_relu(package):
        file = package / "model.py"
        file.write_text(file.read_text().replace("tf.nn.relu", "tf.nn.tanh"))

    program = f"""
for engine in ("fast", "literal"):
    train(out=engine, engine=engine)
    print(textcnn_v1.load(engine, engine=engine).predict_proba({TEXTS}).tolist())
"""
    done = in_a_copy(tmp_path, tanh_for_relu, program)
    fast, literal = map(json.loads, done.stdout.splitlines())
    assert fast == literal and done.stderr.count("edited model.py") == 2
    edited, plain = textcnn_v1.load(tmp_path / "fast"), textcnn_v1.train(*sample, steps=20, **TINY)
    np.testing.assert_allclose(edited.predict_proba(TEXTS), fast, atol=1e-6)
    assert edited.features(TEXTS).min() < 0 <= plain.features(TEXTS).min()
    outputs = (trained.stored.weights["W_projection"] for trained in (edited, plain))
    assert np.abs(np.subtract(*outputs)).max() > 1e-3


def test_an_edit_that_only_training_feels_is_noticed(sample, monkeypatch):
    def relu(x, name):  # The same values, but the gradient goes straight through.
        return tf.identity(x + tf.stop_gradient(tf.nn.relu(x) - x), name)

    nn = SimpleNamespace(**vars(tf.nn) | {"relu": relu})
    monkeypatch.setattr(model, "tf", SimpleNamespace(**vars(tf) | {"nn": nn}))
    fast, literal = (
        textcnn_v1.train(*sample, steps=5, engine=e, **TINY) for e in ("fast", "literal")
    )
    np.testing.assert_equal(fast.stored.weights, literal.stored.weights)
    assert fast.stored.rebuilt


@only_in_ci
def test_deleting_a_hook_and_its_line_removes_that_ingredient_alone(tmp_path, sample):
    hooks = "|".join(file.stem for file in (ROOT / "textcnn_v1/recipes").glob("[a-z]*.py"))
    for file in (ROOT / "textcnn_v1").rglob("*.py"):
        assert not re.search(rf"recipes(\.| import .*\b)({hooks})\b", file.read_text()), file

    def without_two(package):
        config = package / "config.py"
        for file, line in (("moving_average", "average_decay"), ("embedding_decay",) * 2):
            (package / f"recipes/{file}.py").unlink()
            config.write_text(re.sub(rf'(?m)^ {{12}}"{line}":.*\n', "", config.read_text()))

    (tmp_path / "v.txt").write_text("good 1 2 3\n")
    program = f"train(vectors='v.txt'); print(train().predict_proba({TEXTS}).tolist())"
    found = json.loads(in_a_copy(tmp_path, without_two, program).stdout)
    settings = {"steps": 20, **TINY}
    off = textcnn_v1.train(*sample, average_decay=0, embedding_decay=0, **settings)
    np.testing.assert_allclose(found, off.predict_proba(TEXTS), atol=1e-6)
    whole = textcnn_v1.train(*sample, **settings).predict_proba(TEXTS)
    assert np.abs(whole - found).max() > 1e-4


def test_no_session_of_ours_may_use_a_gpu():
    assert session_config().device_count["GPU"] == 0 and "GPU" in session_config().device_count
