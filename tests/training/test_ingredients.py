"""What `default` does to its batches, to its loss, and after early stopping."""

import json
from collections import Counter

import numpy as np
import pytest

import textcnn_v1
from tests.shared import TINY, assert_same_run, only_in_ci
from textcnn_v1.config import PRESETS
from textcnn_v1.data.arguments import as_examples
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import prepare
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.metrics import Evaluation, History
from textcnn_v1.recipes.early_stopping import EarlyStopping
from textcnn_v1.runs.training import RunOptions, train_run

PLAIN = TINY | dict.fromkeys(PRESETS["default"].recipe, 0)
SOON = TINY | {"patience": 1, "evaluate_every": 20, "refit": 0.5, "learning_rate": 0.02}


def fed(texts, labels, **settings):
    """The tokens and the targets of each row that was fed, and the outcome."""

    class Watch(Hook):
        order = 999

        def before_step(self, run, feed_dict):
            words = run.data.vocabulary.words
            rows.extend([words[i] for i in row if i] for row in feed_dict[run.cnn.input_x])
            targets.extend(feed_dict[run.cnn.input_y])

    rows, targets, dataset = [], [], Dataset(as_examples(texts, labels))
    outcome = train_run(dataset, PLAIN | settings, RunOptions(hooks=[Watch()]))
    return rows, np.array(targets), outcome


def test_long_texts_are_shown_in_spans_and_short_ones_whole():
    texts = [f"t{n} " + " ".join(map(str, range(400 if n % 2 else 40))) for n in range(40)]
    rows, targets, _ = fed(texts, [n % 2 for n in range(40)], span_dropout=0.75, steps=4)
    assert {len(row) for row, y in zip(rows, targets, strict=True) if y[0]} == {41}
    long = [row for row, y in zip(rows, targets, strict=True) if y[1]]
    assert np.mean(list(map(len, long))) == pytest.approx(100, rel=0.1)
    gaps = np.concatenate([np.diff(list(map(int, row[1:]))) for row in long])
    assert gaps.min() == 1 and (gaps == 1).mean() > 0.85 and any("399" in row for row in long)


@pytest.mark.parametrize(("multi_label", "row"), [(False, [0.1, 0.1, 0.8]), (True, [0, 0, 1])])
def test_only_single_labels_are_smoothed(multi_label, row):
    settings = {"label_smoothing": 0.3, "multi_label": multi_label, "steps": 1}
    _, targets, _ = fed([f"w{n}" for n in range(30)], [0, 1, 2] * 10, **settings)
    np.testing.assert_allclose(np.sort(targets), [row] * 27)


@pytest.mark.parametrize(("gain", "stalled"), [(0.002, True), (0.004, False)])
def test_gains_count_once_they_add_up_to_a_hundredth(gain, stalled):
    evaluations = [Evaluation(n + 1, 0, 0, 1 - gain * n, 0.5, 0.5, 0.5) for n in range(4)]
    data = prepare(Dataset(as_examples(["a", "b"] * 9, [0, 1] * 9)), PRESETS["default"])
    EarlyStopping(patience=3).begin(run := Run(data, History(4, 0, evaluations), 1))
    assert run.stalled == stalled


def test_rare_words_are_split_in_training_and_frequent_ones_are_not():
    texts = [f"the {stem}ing" for stem in ("walk", "talk", "sing", "jump", "read", "cook")] * 3
    rows, _, _ = fed(texts, [0, 1] * 9, subword_dropout=3, steps=20)
    counts = Counter(token for row in rows for token in row)
    whole = sum(counts[text.split()[1]] for text in set(texts))
    assert 0.4 < whole / len(rows) < 0.6 < 0.8 < counts["the"] / len(rows) and counts["##ing"]
    assert {"".join(row).replace("##", "") for row in rows} == {t.replace(" ", "") for t in texts}


@pytest.mark.parametrize("engine", ["fast", "literal"])
def test_the_auxiliary_loss_reaches_every_word_and_no_padding(sample, engine):
    # The output layer starts at zero, so the network's own loss moves no word in the first step.
    start, end = (
        textcnn_v1.train(
            *sample, engine=engine, steps=1, batch_size=1000, **PLAIN | {"auxiliary_loss": weight}
        )
        for weight in (0, 1)
    )
    moved = (start.stored.weights["Embedding_1"] != end.stored.weights["Embedding_1"]).any(1)
    assert moved[end.encode(["the food was good"])[0]].tolist()[2:8] == [0, 1, 1, 1, 1, 0]
    assert end.stored.weights.keys() == start.stored.weights.keys()


def test_dev_trains_only_after_the_last_score_and_the_last_step_is_the_model():
    texts, labels = [f"{'ab'[n % 2]} {n}" for n in range(200)], [n % 2 for n in range(200)]
    rows, _, (model, history, data) = fed(texts, labels, **SOON, batch_size=30)
    scored, held = history.evaluations[-1].step, {texts[row] for row in data.dev_rows}
    is_dev = [f"{row[0]} {''.join(row[1:]).replace('##', '')}" in held for row in rows]
    assert not any(is_dev[: scored * 30]) and 0.05 < np.mean(is_dev[scored * 30 :]) < 0.25
    assert model.step == history.best_step == history.step == scored * 1.5


def test_dev_data_that_the_user_brought_never_trains(tmp_path, sample):
    (texts, labels), out = sample, tmp_path / "run"
    dev = texts[900:], labels[900:]
    textcnn_v1.train(texts[:900], labels[:900], out, dev=dev, **SOON)
    history = json.loads((out / "metrics.json").read_text())
    assert history["step"] == history["evaluations"][-1]["step"]
    assert textcnn_v1.load(out).evaluate(*dev)["in_training"] == 0


def test_a_multi_label_model_is_one_whose_threshold_was_scored():
    texts, labels = [f"{'ab'[n % 2]} {n}" for n in range(200)], [["a"], ["b", "c"]] * 100
    _, _, (model, history, _) = fed(texts, labels, **SOON)
    assert model.step == history.best.step and history.step == history.evaluations[-1].step


@pytest.mark.parametrize("past", [pytest.param(0, marks=only_in_ci), 3])
def test_a_refit_resumes_exactly_and_owns_up_to_the_dev_texts(tmp_path, sample, past):
    class Stop(Hook):
        def after_step(self, run):
            if run.step == last_score + past:
                run.save = run.stop = True

    whole, parts, dataset = tmp_path / "whole", tmp_path / "parts", Dataset(as_examples(*sample))
    last_score = train_run(dataset, SOON, RunOptions(whole)).history.evaluations[-1].step
    stopped = train_run(dataset, SOON, RunOptions(parts, hooks=[Stop()]))
    assert stopped.history.step == last_score + past
    train_run(dataset, {}, RunOptions(parts, resume=True))
    assert_same_run(whole, parts)
    assert textcnn_v1.load(parts).evaluate(*sample)["in_training"] == 1000
    longer = train_run(dataset, {"steps": 3 * last_score}, RunOptions(parts, resume=True))
    assert longer.history.evaluations[-1].step == last_score  # Dev can score nothing any more.
