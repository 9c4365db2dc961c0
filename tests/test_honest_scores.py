"""Repeated texts never flatter a score unannounced."""

import csv
import json
import logging
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textcnn_v1
from tests.shared import TINY, TINY_FLAGS, only_in_ci
from textcnn_v1.config import PRESETS
from textcnn_v1.data import splits
from textcnn_v1.data.examples import Dataset, Examples

QUICK = ["--steps", 150, "--learning-rate", 0.01, "--embedding-size", 16, "--num-filters", 16]


def write(path, rows):
    path.write_text("".join(json.dumps({"text": t, "label": label}) + "\n" for t, label in rows))
    return path


@pytest.fixture
def noise(tmp_path):
    """200 randomly labelled texts, each typed in four ways."""
    chance = random.Random(0)
    texts = [(f"w{i} v{i} thing", chance.choice("ab")) for i in range(200)]
    forms = (str, str.upper, lambda text: text.replace(" ", "  "), lambda text: f"{text.title()} ")
    return write(tmp_path / "noise.jsonl", [(f(t), label) for f in forms for t, label in texts])


@only_in_ci
def test_random_labels_score_near_chance(cli, noise):
    trained = cli("train", noise, "--out", "run", "--dev-fraction", 0.3, "--json", *QUICK).json
    assert trained["dev_accuracy"] < 0.7 and trained["dev_examples"] == 240
    result = cli("eval", "run", noise, "--json")
    assert result.json["in_training"] == 560 and "560 of 800 texts were in training" in result.err
    assert cli("cv", noise, "--folds", 2, "--jobs", 1, "--json", *QUICK).json["accuracy"] < 0.62


def test_a_published_split_is_kept_and_its_overlap_reported(cli, noise):
    result = cli("train", noise, "--preset", "britz", "--json", *QUICK)
    assert result.json["dev_accuracy"] > 0.8
    assert "80 of 80 dev texts are also in training" in result.err


def test_toy_data_is_split_by_row_and_told_so(cli, tmp_path):
    toy = write(tmp_path / "toy.jsonl", [("good", "a"), ("bad", "b")] * 20)
    for command in (["train"], ["cv", "--folds", 2, "--jobs", 1]):
        result = cli(*command, toy, "--steps", 2, *TINY_FLAGS)
        assert result.status == 0 and result.err.count("score means nothing") == 1


@given(st.lists(st.integers(0, 60), min_size=1, max_size=200), st.integers(0, 9))
def test_no_text_is_on_both_sides_and_every_row_is_on_one(numbers, seed):
    numbers, config = [*numbers, *range(50)], PRESETS["default"].changed(seed=seed)
    texts = [f"W{n} " if i % 2 else f"w{n}" for i, n in enumerate(numbers)]
    examples = Examples(texts, [("ab"[(n + i % 7 // 6) % 2],) for i, n in enumerate(numbers)])
    groups, numbers = splits.repeats(Dataset(examples), config), np.array(numbers)
    dev = splits.dev_rows(examples, config, groups)
    train = splits.train_rows(len(numbers), config, dev)
    assert sorted(train + dev) == list(range(len(numbers)))
    assert dev and set(numbers[train]).isdisjoint(numbers[dev])
    folds = splits.fold_rows(examples, 3, config, groups)
    assert (sum(folds) == 1).all()
    assert all(set(numbers[tested]).isdisjoint(numbers[~tested]) for tested in folds)


def test_a_model_knows_the_texts_of_the_one_that_it_went_on_from(tmp_path, sample):
    (texts, labels), settings = sample, {"steps": 1, "dev": (["x"], ["positive"])}
    first = textcnn_v1.train(texts[:100], labels[:100], tmp_path / "a", **settings, **TINY)
    second = textcnn_v1.train(texts[100:300], labels[100:300], init_from=tmp_path / "a", **settings)
    assert [model.evaluate(*sample)["in_training"] for model in (first, second)] == [100, 300]
    first.export(tmp_path / "old", "tf1")
    assert textcnn_v1.load(tmp_path / "old").evaluate(*sample)["in_training"] is None


def test_out_of_fold_predictions_show_a_wrong_label(cli, tmp_path):
    rows = [[f"{i:04}", f"{'good' if i % 2 else 'bad'} n{i:02}", "ab"[i % 2]] for i in range(80)]
    rows[7][2] = "a"
    with open(tmp_path / "d.csv", "w", newline="") as file:
        csv.writer(file).writerows([["id", "text", "label"], *rows])
    command = ["cv", "d.csv", "--folds", 2, "--jobs", 1, *QUICK, "--predictions"]
    assert cli(*command, "d.csv").status == 2 and cli(*command, "out.csv").status == 0
    header, *written = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header[3:] == ["true_label", "predicted_label", "confidence"]
    assert [row[:3] for row in written] == rows
    assert [row[0] for row in written if row[3] != row[4]] == ["0007"]


def test_every_command_notes_cut_and_unknown_texts_once(cli, tmp_path, default_run):
    file = write(tmp_path / "d.jsonl", [("good " * 99, "positive"), ("qqq", "neutral")])
    for command in ("predict", "explain", "eval"):
        notes = cli(command, default_run, file).err
        assert notes.count("1 of 2 texts were cut") == notes.count("1 of 2 texts had no known") == 1
    assert "were cut" in cli("compare", default_run, default_run, file).err


def test_python_gets_the_notes_too(default_run, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("textcnn_v1"), "handlers", [caplog.handler])
    textcnn_v1.load(default_run).evaluate(["good " * 99, "qqq"], ["positive", "neutral"])
    assert all(note in caplog.text for note in ("were cut", "no known word", "never saw"))


def test_a_run_remembers_its_columns(cli, tmp_path):
    rows = "".join(f"same,{'good' if i % 2 else 'bad'} n{i},{'ab'[i % 2]}\n" for i in range(80))
    (tmp_path / "d.csv").write_text("text,note,label\n" + rows)
    (tmp_path / "e.csv").write_text("text,label\ngood,b\n")
    opening = cli("train", "d.csv", "--text-column", "note", "--out", "run", *QUICK).err
    assert opening.startswith("d.csv: 80 examples with 2 labels") and "'note'" in opening
    assert cli("train", "d.csv", "--out", "run", "--resume", "--steps", 160).status == 0
    assert cli("export", "run", "--format", "tf1", "--out", "old").status == 0
    for model in ("run", "old"):
        assert cli("eval", model, "d.csv", "--json").json["accuracy"] == 1
        assert cli("predict", model, "d.csv", "--json").json_lines[0]["text"] == "bad n0"
        assert "no column is called note" in cli("eval", model, "e.csv").err


def test_a_legacy_label_that_is_spelt_as_a_float_still_scores(tmp_path, britz_run, sample):
    textcnn_v1.load(britz_run).export(tmp_path / "old", "tf1")
    model = textcnn_v1.load(tmp_path / "old", labels=["0.0", "1.0"])
    expected = textcnn_v1.load(britz_run).evaluate(*sample)["accuracy"]
    assert (
        model.evaluate(sample[0], [int(x == "positive") for x in sample[1]])["accuracy"] == expected
    )
