"""The fast form equals the literal one."""

from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow.compat.v1 as tf
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.shared import IN_CI
from textcnn_v1 import predict
from textcnn_v1.config import ENGINES, PRESETS, Sized
from textcnn_v1.graph import optimizer
from textcnn_v1.graph.fast import FastForm
from textcnn_v1.graph.saved import SessionPredictor, literal_graph
from textcnn_v1.graph.sessions import assign, new_graph, new_session
from textcnn_v1.model import TextCNN
from textcnn_v1.names import weight_shapes
from textcnn_v1.recipes.max_norm import MaxNorm


@st.composite
def cases(draw):
    """Ids from so few words that n-grams repeat, in rows from empty to full; and widths."""
    length = draw(st.integers(1, 9))
    rows = draw(st.lists(st.lists(st.integers(0, 4), max_size=length), min_size=1, max_size=5))
    widths = draw(st.lists(st.integers(1, length), min_size=1, max_size=2, unique=True))
    return [row + [0] * (length - len(row)) for row in rows], widths


def random_weights(config):
    random = np.random.default_rng(0)
    weights = {
        n: random.normal(0, 0.7, shape).astype("f") for n, shape in weight_shapes(config).items()
    }
    return {n: np.abs(w) + 0.1 if n.endswith("variance") else w for n, w in weights.items()}


def sized(config, ids, widths):
    sizes = {"vocab_size": 6, "num_classes": 3, "embedding_size": 3, "num_filters": 4}
    return Sized.of(config, sequence_length=len(ids[0]), filter_sizes=tuple(widths), **sizes)


def train(config, engine, batches):
    """The first batch's logits, loss and gradients, and every variable after all batches."""
    with new_graph().as_default() as graph, new_session(graph) as session:
        step = tf.get_variable("step", initializer=0, trainable=False)
        parts = FastForm().parts() if engine == "fast" else {}
        net = TextCNN(config=config, global_step=step, **parts)
        run = SimpleNamespace(cnn=net)
        run.train_op, gradients = optimizer.minimize(net, step)
        if cap := config.recipe.get("max_norm"):
            MaxNorm(cap).begin(run)
        session.run(tf.global_variables_initializer())
        assign(session, net.variables, random_weights(config))
        fetches = {f"d {n}": tf.convert_to_tensor(g) for n, g in gradients.items()}
        fetches |= {"logits": net.scores, "loss": net.loss}
        results = []
        for ids in batches:
            feed = {net.input_x: ids, net.input_y: np.eye(3)[np.arange(len(ids)) % 3]}
            feed |= {net.dropout_keep_prob: config.keep_prob, net.is_training: True}
            results.append(session.run([fetches, run.train_op], feed)[0])
        return results[0] | session.run({v.op.name: v for v in tf.global_variables()})


RECIPES = {
    **PRESETS,
    "brightmart": PRESETS["brightmart"].changed(clip_norm=0.05),
    "multichannel": PRESETS["kim"].changed(vector_mode="multichannel", max_norm=0.5),
}


@pytest.mark.parametrize("recipe", RECIPES)
@settings(max_examples=4 if IN_CI else 1)
@given(cases())
@example(([[0, 0, 0]], [3]))
@example(([[1, 2, 1, 2, 1, 2], [3, 0, 0, 0, 4, 0], [0] * 6, [4, 0, 0, 0, 0, 0]], [2, 6]))
def test_values_gradients_and_a_step_are_equal(recipe, case):
    ids, widths = case
    config = sized(RECIPES[recipe], ids, widths)
    fast, literal = (train(config, engine, [ids]) for engine in ENGINES)
    assert fast.keys() == literal.keys()
    for name, value in literal.items():
        # The first step of Adam and Adagrad is the gradient's sign, which is noise near zero.
        sure = np.abs(literal.get(f"d {name}", np.ones_like(value))) > 1e-3
        sure |= config.optimizer == "adadelta"
        np.testing.assert_allclose(fast[name][sure], value[sure], 2e-4, 2e-4, err_msg=name)


@pytest.mark.parametrize("recipe", RECIPES)
@settings(max_examples=6 if IN_CI else 3)
@given(cases())
def test_numpy_predicts_the_same_with_and_without_its_table(recipe, case):
    ids, config = np.array(case[0]), sized(RECIPES[recipe], *case)
    weights = random_weights(config)
    with SessionPredictor(literal_graph(config)[0], config, weights) as literal:
        expected = {layer: literal.fetch(layer, ids) for layer in ("last", "logits")}
    for table_limit, size in ((0, 10**6), (10**6, 10**6), (10**6, 20)):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(predict, "MAX_TABLE_VALUES", table_limit)
            patch.setattr(predict, "WORDS_AT_ONCE", 4)
            patch.setattr(predict, "VALUES_PER_BATCH", size)
            for layer, values in expected.items():
                ours = predict.Predictor(config, weights).fetch(layer, ids)
                np.testing.assert_allclose(ours, values, 1e-5, 1e-5)


def test_sparse_adadelta_equals_the_dense_one(monkeypatch):
    batches = [[[1, 2, 0]], [[3, 3, 4]], [[4, 0, 0]], [[1, 5, 2]], [[1, 2, 3]]]
    config = sized(PRESETS["kim"], batches[0], [2])
    sparse = train(config, "fast", batches)
    monkeypatch.setattr(
        optimizer._Adadelta,
        "_apply_sparse",
        lambda self, gradient, variable: self._apply_dense(
            tf.convert_to_tensor(gradient), variable
        ),
    )
    dense = train(config, "fast", batches)
    for name, start in random_weights(config).items():
        assert np.abs(dense[name] - start).max() > 1e-3
        np.testing.assert_allclose(sparse[name], dense[name], atol=1e-6)
