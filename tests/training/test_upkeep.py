"""What `default` does between steps: averaging the weights, and decaying the embedding."""

import math
from contextlib import closing

import numpy as np
import pytest

import textcnn_v1
from tests.shared import TINY
from textcnn_v1.config import preset_config
from textcnn_v1.data.arguments import as_examples
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import prepare
from textcnn_v1.storage.run_folder import RunFolder
from textcnn_v1.training.schedule import Schedule
from textcnn_v1.training.trainer import Trainer


@pytest.fixture
def vectors(tmp_path):
    (tmp_path / "v.txt").write_text("good 3 0 4\nbad 0 -10 0\nfood 0 0 0\nzyzzyva 0 2 0\n")
    return tmp_path / "v.txt"


def trainer_for(sample, **settings):
    return Trainer(prepare(Dataset(as_examples(*sample)), preset_config(**TINY, **settings)))


@pytest.mark.parametrize(("rate", "kept"), [(0, 1), (5e-4, math.exp(-0.9)), (1, math.exp(-1.6))])
def test_an_epoch_keeps_the_stated_share(sample, rate, kept):
    trainer = trainer_for(sample, learning_rate=rate, embedding_rate=0, batch_size=10)
    with closing(trainer.session) as session:
        start = session.run(trainer.net.W)
        session.run(trainer.upkeep[-1], {trainer.elapsed: 90})  # 900 texts train.
        np.testing.assert_allclose(session.run(trainer.net.W), kept * start, rtol=1e-5)


def test_rows_decay_to_their_vectors_and_the_others_to_zero(sample, vectors):
    trainer = trainer_for(sample, vectors=vectors)
    with closing(trainer.session) as session:
        trainer.load({"Embedding_1": session.run(trainer.net.W) + 1})
        session.run(trainer.upkeep[-1], {trainer.elapsed: 10_000})
        table, index = session.run(trainer.net.W), trainer.data.vocabulary.index
    rows = table[[index[word] for word in ("good", "bad", "food", "the", "zyzzyva")]]
    expected = [[0.9, 0, 1.2], [0, -1.5, 0], [0, 0, 0], [0, 0, 0], [1, 2.5, 1]]
    np.testing.assert_allclose(rows, expected, atol=1e-5)


def test_the_saved_weights_are_an_average_in_which_later_steps_count_more(sample):
    trainer = trainer_for(sample, steps=20)
    with closing(trainer.session) as session:
        seen = []
        for batch in Schedule(trainer.data).batches(0):
            trainer.step(*batch)
            seen.append(session.run(trainer.variables["W_projection"]))
        with trainer.finished_model():
            saved = trainer.weights()["W_projection"]
        np.testing.assert_equal(trainer.weights()["W_projection"], seen[-1])
    shares = [step * (step + 1) for step in range(1, 21)]
    np.testing.assert_allclose(saved, np.average(seen, 0, shares), atol=1e-7)


def test_a_run_with_vectors_resumes_to_the_same_weights(tmp_path, sample, vectors):
    whole, halves = tmp_path / "whole", tmp_path / "halves"
    for out, steps in ((whole, 80), (halves, 43)):
        textcnn_v1.train(*sample, out, vectors=vectors, steps=steps, num_filters=4)
    vectors.unlink()
    textcnn_v1.train(*sample, halves, resume=True, steps=80)
    np.testing.assert_equal(*(RunFolder(run).load(80).weights for run in (whole, halves)))


def test_going_on_from_a_model_keeps_the_words_that_the_new_data_lacks(default_run):
    before = textcnn_v1.load(default_run)
    texts, labels = ["good", "bad"] * 20, ["positive", "negative"] * 20
    after = textcnn_v1.train(texts, labels, init_from=before, steps=60)
    row = before.vocabulary.index["hotel"]
    old, new = (model.stored.weights["Embedding_1"][row] for model in (before, after))
    np.testing.assert_allclose(new, old, atol=1e-6)
