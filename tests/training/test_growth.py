"""`init_from` with words and labels that the model lacks."""

from dataclasses import replace

import numpy as np
import pytest

import textcnn_v1
from tests.shared import GOLDEN, golden
from textcnn_v1 import TextCNNError
from textcnn_v1.classifier import Classifier
from textcnn_v1.export.tokenizer import tokenizer_json
from textcnn_v1.runs.growth import grown_vocabulary

LABELS = ["negative", "positive", "neutral"]


def new_data(count, seed=0):
    """Each label has ten words of its own, which no model knows."""
    random, labels = np.random.default_rng(seed), [LABELS[i % 3] for i in range(count)]
    return [f"the film was {label[:3]}x{random.integers(10)}" for label in labels], labels


def write_table(path, texts, labels):
    path.write_text("text,label\n" + "".join(map("{},{}\n".format, texts, labels, strict=True)))


def test_britz_learns_new_words_and_a_third_label(cli, tmp_path):
    write_table(tmp_path / "new.csv", *new_data(600))
    write_table(tmp_path / "test.csv", *new_data(90, seed=1))
    old = [GOLDEN / "britz", "--labels", "negative,positive"]
    result = cli("train", "new.csv", "--init-from", *old, "--steps", 300, "--out", "run", "--json")
    assert (result.json["new_words"], result.json["new_labels"]) == (30, 1)
    assert "New words: 30. New labels: 1 (neutral)." in result.err
    report = cli("compare", *old, "run", "test.csv", "--json").json
    assert report["scores"]["b"]["accuracy"] > 0.95 and report["p_value"] < 0.01
    assert "B is better on these 90 texts" in cli("compare", *old, "run", "test.csv").out


@pytest.mark.parametrize("source", ["britz", "brightmart-bn-multilabel", "default"])
def test_growing_keeps_the_old_weights_and_answers(default_run, source):
    old = textcnn_v1.load(default_run) if source == "default" else None
    old = old or textcnn_v1.load(GOLDEN / source, labels=LABELS[:2] if source == "britz" else None)
    texts, labels = new_data(60)
    new = textcnn_v1.train(texts, labels, init_from=old, steps=1, learning_rate=0)
    assert new.labels[: len(old.labels)] == old.labels and "neutral" in new.labels
    assert len(new.vocabulary) > len(old.vocabulary) + 20
    for name, weight in old.stored.weights.items():
        if "moving" not in name:  # Batch norm's statistics are those of the new data.
            kept = new.stored.weights[name][*map(slice, weight.shape)]
            np.testing.assert_allclose(kept, weight, atol=1e-6, err_msg=name)


def test_after_one_step_old_and_new_texts_score_as_before():
    old = textcnn_v1.load(GOLDEN / "britz", labels=LABELS[:2])
    new = textcnn_v1.train(*new_data(60), init_from=old, steps=1)
    texts = golden("britz")[0]["texts"] + new_data(9)[0]
    np.testing.assert_allclose(new.predict_proba(texts)[:, :2], old.predict_proba(texts), atol=0.03)


def test_a_new_word_starts_as_the_mean_of_its_subwords():
    stored = textcnn_v1.load(GOLDEN / "britz").stored
    words = [*stored.vocabulary.words[:-1], "##est"]
    stored = replace(stored, vocabulary=replace(stored.vocabulary, words=words, subwords=True))
    settings = {"init_from": Classifier(stored), "steps": 1, "learning_rate": 0}
    new = textcnn_v1.train(["warmest", "film"] * 9, [0, 1] * 9, **settings)
    table = new.stored.weights["embedding/W"]
    assert new.encode(["warmest funnyest"])[0, :3].tolist() == [156, 5, 155]
    np.testing.assert_allclose(table[156], (table[4] + table[155]) / 2, atol=1e-6)


def test_a_very_long_new_word_does_not_cost_the_tokenizer_json(default_run):
    old = textcnn_v1.load(default_run).vocabulary
    grown = grown_vocabulary(old, [f"so l{'o' * 99}ng, zyzzyva"])
    assert grown.words[len(old) :] == ["zyzzyva"] and tokenizer_json(grown)


@pytest.mark.parametrize(
    ("names", "data", "reason"),
    [
        (None, new_data(30), "which of the data's labels are new.*`labels`"),
        (["Negative", "positive"], new_data(30), "Spell them alike"),
        (None, (["좋은 영화", "나쁜 영화"] * 9, [0, 1] * 9), "finds no word"),
    ],
)
def test_what_would_train_wrongly_is_refused(names, data, reason):
    with pytest.raises(TextCNNError, match=reason):
        textcnn_v1.train(*data, init_from=textcnn_v1.load(GOLDEN / "britz", labels=names), steps=1)
