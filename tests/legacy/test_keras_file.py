import json
import sys

import h5py
import keras as keras_3
import numpy as np
import pytest
import tensorflow as tf
import tf_keras as keras
from tf_keras import layers

import textcnn_v1
from textcnn_v1 import TextCNNError

IDS = np.array([[1, 2, 3, 4, 5, 6], [8, 7, 0, 0, 0, 0]])
pytestmark = pytest.mark.filterwarnings("ignore:You are saving your model as an HDF5 file")


def sequential(*middle, columns=3, activation="softmax", length=6):
    first = layers.Embedding(9, 4, "normal", input_length=length)
    last = layers.Dense(columns, activation, kernel_regularizer="l2")
    pool = [layers.GlobalMaxPooling1D(), layers.Dropout(0.5)]
    model = keras.Sequential([first, layers.Conv1D(5, 2, activation="relu"), *middle, *pool, last])
    random = np.random.default_rng(0)
    model.set_weights([random.uniform(0.1, 1, w.shape) for w in model.get_weights()])
    return model


def assert_same_answers(path, model, inputs=IDS, **options):
    with textcnn_v1.load(path, **options) as ours:
        logits, wanted = ours.logits(IDS), model(inputs).numpy()
        sigmoid = model.layers[-1].activation is keras.activations.sigmoid
        squash = keras.activations.sigmoid if sigmoid else keras.backend.softmax
        np.testing.assert_allclose(squash(keras.backend.constant(logits)), wanted, 1e-4)
        return ours


def edit_architecture(path, change):
    with h5py.File(path, "r+") as file:
        config = json.loads(file.attrs["model_config"])
        change({layer["class_name"]: layer["config"] for layer in config["config"]["layers"]})
        file.attrs["model_config"] = json.dumps(config)


@pytest.mark.parametrize(
    ("columns", "loss", "multi_label", "labels"),
    [
        (3, "binary_crossentropy", True, 3),
        (3, "categorical_crossentropy", False, 3),
        (1, "binary_crossentropy", False, 2),
    ],
)
def test_the_loss_tells_what_sigmoids_mean(tmp_path, columns, loss, multi_label, labels):
    def own_metric(truth, predicted):
        return predicted

    model = sequential(layers.BatchNormalization(), columns=columns, activation="sigmoid")
    model.compile("sgd", loss, [own_metric])
    model.save(tmp_path / "m.h5")
    assert_same_answers(tmp_path, model).export(tmp_path / "out", "savedmodel")
    ours = assert_same_answers(tmp_path / "out", model)
    assert (ours.multi_label, len(ours.labels)) == (multi_label, labels)


def test_weights_with_their_architecture_beside_them(tmp_path):
    model = sequential(length=None)
    model.save_weights(weights := tmp_path / "weights.03.hdf5", save_format="h5")
    with pytest.raises(TextCNNError, match="only weights.*weights.03.json"):
        textcnn_v1.load(weights)
    (tmp_path / "architecture.json").write_text(model.to_json())
    (tmp_path / "labels.json").write_text('{"b": 1, "a": 0, "c": 2}')
    assert assert_same_answers(weights, model).labels == ["a", "b", "c"]


def test_it_is_read_inside_a_callers_own_graph(tmp_path):
    (model := sequential()).save(tmp_path / "m.h5")
    with tf.Graph().as_default() as graph:
        logits = textcnn_v1.load(tmp_path).logits(IDS)
    assert not graph.get_operations()
    np.testing.assert_allclose(tf.nn.softmax(logits), model(IDS), 1e-4)


def test_channels_that_take_the_same_ids(tmp_path):
    inputs = [keras.Input([6], name=name) for name in "ab"]
    joined = layers.concatenate([sequential(activation=None)(ids) for ids in inputs])
    model = keras.Model(inputs, layers.Dense(2, "softmax")(joined))
    model.save(tmp_path / "m.h5")
    with pytest.raises(TextCNNError, match="`input` a:0,b:0"):
        textcnn_v1.load(tmp_path)
    assert_same_answers(tmp_path, model, [IDS, IDS], input="a:0,b:0")


@pytest.mark.parametrize("place", ["plain", "wrapped", "activation", "beside"])
def test_a_lambda_never_runs(tmp_path, monkeypatch, place):
    monkeypatch.chdir(tmp_path)
    trap = layers.Lambda(lambda x: (open("trapped", "w").close(), x)[1])
    model = sequential(layers.TimeDistributed(trap) if place == "wrapped" else trap)
    if place == "activation":
        sequential().save("m.h5")
        stated = {"class_name": "Lambda", "config": trap.get_config()}
        edit_architecture("m.h5", lambda found: found["Conv1D"].update(activation=stated))
    elif place == "beside":
        model.save_weights("m.h5")
        (tmp_path / "m.json").write_text(model.to_json())
    else:
        model.save("m.h5")
    (tmp_path / "trapped").unlink()
    with pytest.raises(TextCNNError, match="has a Lambda layer. Only the built-in"):
        textcnn_v1.load("m.h5")
    assert not (tmp_path / "trapped").exists()


def test_a_module_that_a_file_names_is_never_imported(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "strangers_module.py").write_text("class Start: ...")
    (model := sequential()).save(path := tmp_path / "m.h5")
    named = {"module": "strangers_module", "class_name": "Start", "config": {}}
    edit_architecture(path, lambda found: found["Dense"].update(kernel_initializer=named))
    assert_same_answers(path, model)
    assert "strangers_module" not in sys.modules


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"input_dim": 10**10}, "absurd"), ({"input_dim": 10}, "damaged"), ({"activation": "x"}, "x")],
)
def test_a_wrong_architecture_is_one_error(tmp_path, change, reason):
    sequential().save(path := tmp_path / "m.h5")
    edit_architecture(path, lambda found: found["Embedding"].update(change))
    with pytest.raises(TextCNNError, match=reason):
        textcnn_v1.load(path)


def test_without_the_extra_the_error_names_it(tmp_path, monkeypatch):
    (tmp_path / "m.h5").touch()
    monkeypatch.setitem(sys.modules, "tf_keras", None)
    with pytest.raises(TextCNNError, match=r"textcnn-v1\[keras\]"):
        textcnn_v1.load(tmp_path / "m.h5")


@pytest.mark.parametrize("name", ["m.keras", "m.h5", "m.weights.h5"])
def test_each_format_of_keras_3_is_refused_as_that(tmp_path, name):
    model = keras_3.Sequential([keras_3.Input([6]), keras_3.layers.Embedding(9, 4)])
    (model.save_weights if "weights" in name else model.save)(tmp_path / name)
    for path in (tmp_path, tmp_path / name):
        with pytest.raises(TextCNNError, match=f"{name} is in a format of Keras 3"):
            textcnn_v1.load(path)
