"""What `default` does between steps: averaging the weights, and decaying the embedding."""

import math

import numpy as np
import pytest

import textcnn_v1
from tests.shared import TINY, last_weights, only_in_ci
from textcnn_v1.data.arguments import as_examples
from textcnn_v1.data.examples import Dataset
from textcnn_v1.hooks import Hook
from textcnn_v1.runs.training import RunOptions, train_run


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "v.txt").write_text("good 3 0 4\nbad 0 -10 0\nfood 0 0 0\nzyzzyva 0 2 0\n")
    return tmp_path / "v.txt"


def watched(sample, name, **settings):
    """The model, and a variable's value at the start and after each step."""

    class Watch(Hook):
        def after_step(self, run):
            seen.append(run.session.run(run.cnn.variables[name]).copy())

        after_create_session = after_step

    seen, dataset = [], Dataset(as_examples(*sample))
    return train_run(dataset, TINY | settings, RunOptions(hooks=[Watch()])).model, seen


@pytest.mark.parametrize(("rate", "kept"), [(0, 1), (5e-4, math.exp(-0.9)), (1, math.exp(-1.6))])
def test_an_epoch_keeps_the_stated_share(sample, rate, kept):
    settings = {
        "learning_rate": rate,
        "embedding_decay": 1800,
        "embedding_rate": 0,
        "batch_size": 14,
    }
    _, seen = watched(sample, "Embedding_1", steps=192, **settings)  # An epoch has 64.
    np.testing.assert_allclose(seen[-1], kept * seen[128], rtol=1e-4)


def test_rows_decay_to_their_vectors_and_the_others_to_zero(sample, vectors):
    settings = {"vectors": vectors, "embedding_rate": 0, "batch_size": 32}
    model, seen = watched(sample, "Embedding_1", steps=300, **settings)
    rows = [model.vocabulary.index[word] for word in ("good", "bad", "food", "the", "zyzzyva")]
    expected = [[1.5, 0, 2], [0, -2.5, 0], [0, 0, 0], [0, 0, 0], [0, 2.5, 0]]
    np.testing.assert_allclose(seen[-1][rows], expected, atol=1e-5)
    assert np.abs(seen[0][rows[3]]).max() > 1e-3


def test_the_saved_weights_are_an_average_in_which_later_steps_count_more(sample):
    model, (_, *seen) = watched(sample, "W_projection", steps=20)
    saved = model.weights["W_projection"]
    shares = [step * (step + 1) for step in range(1, 21)]
    np.testing.assert_allclose(saved, np.average(seen, 0, shares), atol=1e-7)


@only_in_ci
def test_a_run_with_vectors_resumes_to_the_same_weights(tmp_path, sample, vectors):
    whole, halves = tmp_path / "whole", tmp_path / "halves"
    for out, steps in ((whole, 80), (halves, 43)):
        textcnn_v1.train(*sample, out, vectors=vectors, steps=steps, num_filters=4)
    vectors.unlink()
    textcnn_v1.train(*sample, halves, resume=True, steps=80)
    np.testing.assert_equal(last_weights(whole), last_weights(halves))


def test_going_on_from_a_model_keeps_the_words_that_the_new_data_lacks(default_run):
    before = textcnn_v1.load(default_run)
    texts, labels = ["good", "bad"] * 20, ["positive", "negative"] * 20
    after = textcnn_v1.train(texts, labels, init_from=before, steps=60)
    row = before.vocabulary.index["hotel"]
    old, new = (model.stored.weights["Embedding_1"][row] for model in (before, after))
    np.testing.assert_allclose(new, old, atol=1e-6)
