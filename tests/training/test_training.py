import json
import resource
import subprocess
import tracemalloc
from itertools import islice

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

import textcnn_v1
from tests.shared import PROGRAM, TINY, TINY_FLAGS, last_weights, needs_shared, only_in_ci
from textcnn_v1 import TextCNNError
from textcnn_v1.classifier import session_predictor
from textcnn_v1.config import PRESETS, preset_config
from textcnn_v1.data.arguments import as_examples
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.prepare import Targets, prepare
from textcnn_v1.predict import Predictor


@only_in_ci
def test_the_default_learns_the_sample_and_stops_early(cli):
    result = cli("train", "sample", "--out", "run", "--json").json
    assert result["dev_accuracy"] >= 0.85
    assert result["best_step"] <= result["steps"] < 2000
    assert result["train_examples"] + result["dev_examples"] == 1000
    lines = cli("predict", "run", "--json", "--text", "I loved it", "--text", "awful").json_lines
    assert [line["label"] for line in lines] == ["positive", "negative"]


@needs_shared
@only_in_ci
def test_britz_on_mr_passes_72_percent(cli):
    result = cli("train", "mr", "--preset", "britz", "--steps", 3000, "--json").json
    sizes = ("vocab_size", "sequence_length", "train_examples", "dev_examples", "steps")
    assert [result[key] for key in sizes] == [18_758, 56, 9596, 1066, 3000]
    assert result["dev_accuracy"] > 0.72


def test_the_seed_decides_the_model(sample):
    a, b, other = (textcnn_v1.train(*sample, steps=12, seed=seed, **TINY) for seed in (1, 1, 2))
    for name, value in a.stored.weights.items():
        assert (value == b.stored.weights[name]).all()
    assert (a.predict_proba(["good"]) != other.predict_proba(["good"])).all()


def test_either_engines_run_opens_in_the_other(tmp_path, sample):
    chances = []
    for trainer, reader in (("fast", "literal"), ("literal", "fast")):
        out = tmp_path / trainer
        textcnn_v1.train(*sample, out, preset="blog-bn", steps=10, engine=trainer, **TINY)
        chances.append(textcnn_v1.load(out, engine=reader).predict_proba(sample[0]))
    np.testing.assert_allclose(*chances, atol=1e-4)


def test_the_best_checkpoint_is_the_one_used(tmp_path, sample):
    texts, labels = sample
    # With the dev labels reversed, learning makes the dev score worse.
    dev = texts[:200], ["negative" if label == "positive" else "positive" for label in labels[:200]]
    settings = {"steps": 60, "evaluate_every": 5, "learning_rate": 0.02, **TINY}
    textcnn_v1.train(texts, labels, tmp_path / "run", dev=dev, **settings)
    history = json.loads((tmp_path / "run/metrics.json").read_text())
    scores = [entry["dev_accuracy"] for entry in history["evaluations"]]
    assert textcnn_v1.load(tmp_path / "run").evaluate(*dev)["accuracy"] == max(scores) > scores[-1]
    assert len(list(tmp_path.glob("run/checkpoints/*.index"))) == 2


def test_saved_statistics_score_like_the_true_ones(sample):
    model = textcnn_v1.train(
        *sample, preset="blog-bn", steps=300, embedding_size=16, num_filters=16
    )
    config, weights, ids = model.stored.config, dict(model.stored.weights), model.encode(sample[0])
    with session_predictor(model.stored) as literal:
        for k in config.filter_sizes:
            conv, scope = literal.fetch(f"conv-{k}", ids), f"convolution-pooling-{k}"
            weights[f"{scope}/cnn_bn_/moving_mean"] = conv.mean((0, 1, 2))
            weights[f"{scope}/cnn_bn_/moving_variance"] = conv.var((0, 1, 2))
    true = Predictor(config, weights).fetch("logits", ids)
    assert (true.argmax(1) == model.logits(ids).argmax(1)).mean() >= 0.99
    assert np.abs(true - model.logits(ids)).mean() < 0.05 * np.abs(true).mean()


def test_summaries_for_train_and_dev(cli, tmp_path):
    cli("train", "sample", "--out", "run", "--steps", 3, "--histograms", *TINY_FLAGS)
    tags = {}
    for part in ("train", "dev"):
        (file,) = (tmp_path / "run/summaries" / part).glob("events.*")
        events = map(tf.Event.FromString, tf.data.TFRecordDataset(str(file)).as_numpy_iterator())
        tags[part] = {(event.step, value.tag) for event in events for value in event.summary.value}
    assert {(1, "loss"), (3, "accuracy"), (2, "W_projection/grad/hist")} < tags["train"]
    assert tags["dev"] == {(3, "loss"), (3, "accuracy")}
    assert (tmp_path / "run/curves.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(("size", "batches"), [(8, [4, 4]), (9, [4, 4, 1])])
def test_no_batch_is_empty_or_dropped(size, batches):
    examples = as_examples([f"w{i}" for i in range(size)], [i % 2 for i in range(size)])
    data = prepare(Dataset(examples, examples), preset_config("britz", batch_size=4, epochs=2))
    seen = [ids[:, 0].tolist() for _, ids, _ in islice(data.batches(0), 2 * len(batches))]
    assert list(map(len, seen)) == batches * 2
    assert sorted(sum(seen, [])) == sorted([*range(1, size + 1)] * 2)


@pytest.mark.parametrize("preset", PRESETS)
def test_texts_shorter_than_a_filter_and_many_classes(preset):
    texts, labels = [f"w{i % 46}" for i in range(92)], [i % 46 for i in range(92)]
    rate = {"default": 0.003, "kim": 5}.get(preset, 0.01)
    settings = {
        "embedding_size": 16,
        "num_filters": 32,
        "keep_prob": 1,
        "l2": 0,
        "learning_rate": rate,
    }
    model = textcnn_v1.train(
        texts, labels, dev=(texts, labels), preset=preset, steps=200, **settings
    )
    assert model.labels == list(map(str, range(46)))
    assert model.predict(texts[:46]) == model.labels
    assert np.isfinite(model.predict_proba(["", "w " * 999])).all()


def test_an_outlier_does_not_set_the_length_and_dev_words_stay_unknown(sample):
    texts, labels = sample
    dev = (["zzzz"], ["positive"])
    model = textcnn_v1.train(
        [*texts, "so " * 10**5], [*labels, "positive"], dev=dev, steps=5, **TINY
    )
    assert model.vocabulary.length < 64 and "zzzz" not in model.vocabulary.index


def test_texts_start_after_a_margin_unless_the_length_is_given(sample):
    usual, given = (
        textcnn_v1.train(*sample, steps=1, sequence_length=length, **TINY) for length in (None, 5)
    )
    assert np.flatnonzero(usual.encode(["good food"])).tolist() == [3, 4]
    assert given.encode(["a b c d e"]).all()


def test_a_word_learns_from_its_spelling_and_the_saved_model_keeps_that(tmp_path):
    words = [stem + ending for stem in ("wonder", "horrid") for ending in ("a", "e", "i", "o", "u")]
    labels = ["good"] * 5 + ["bad"] * 5
    settings = {"average_decay": 0, "embedding_decay": 0, **TINY}
    model = textcnn_v1.train(words * 8, labels * 8, tmp_path / "run", steps=5, **settings)
    weights = last_weights(tmp_path / "run")
    shared = weights["Embedding_1"] - weights["Embedding_1/live"]
    a, b, other = shared[model.encode(["wondera", "wondere", "horrida"]).max(1)]
    np.testing.assert_allclose(a, b, atol=1e-6)
    assert np.abs(a - other).max() > 1e-3


def test_init_from_a_default_run_starts_where_it_ended(sample, default_run):
    before = textcnn_v1.load(default_run)
    after = textcnn_v1.train(*sample, init_from=before, steps=1, learning_rate=0)
    np.testing.assert_allclose(*(m.predict_proba(sample[0]) for m in (before, after)), atol=1e-5)


@pytest.mark.parametrize("size", [2, 8])
def test_a_very_small_default_network_still_learns(sample, size):
    model = textcnn_v1.train(*sample, embedding_size=size, num_filters=4, steps=300)
    assert model.evaluate(*sample)["accuracy"] > 0.85


@only_in_ci
def test_the_unknown_word_is_trained(sample):
    # Decay and n-grams would move its row even if no text ever had it.
    plain = {"steps": 10, "embedding_decay": 0, "share_spelling": False, **TINY}
    start, without, end = (
        textcnn_v1.train(*sample, **plain, **more).stored.weights["Embedding_1"][1]
        for more in ({"learning_rate": 0}, {"rare_dropout": 0}, {})
    )
    assert (without == start).all() and np.abs(end - start).max() > 1e-3


@pytest.mark.parametrize("mode", ["frozen", "tuned", "multichannel"])
def test_vectors_are_used_in_each_mode(tmp_path, cli, mode):
    (tmp_path / "v.txt").write_text("good 1 2 3\nbad -1 -2 -3\nzyzzyva 4 5 6\n")
    result = cli(
        "train", "sample", "--out", "r", "--steps", 6, "--vectors", "v.txt", "--vector-mode", mode
    )
    assert "Vectors cover 2 of" in result.err
    (tmp_path / "v.txt").unlink()
    model = textcnn_v1.load(tmp_path / "r")
    weights, (good, new) = model.stored.weights, model.encode(["good", "zyzzyva"]).max(1)
    start = np.array([[1.0, 2, 3], [4, 5, 6]])
    if mode == "tuned":
        start *= 2.5 / np.linalg.norm(start, axis=1, keepdims=True)
    row = weights["Embedding_1"][good]
    np.testing.assert_allclose(row, start[0], atol=0.3)
    assert np.allclose(row, start[0], atol=1e-5) == (mode == "frozen")
    np.testing.assert_allclose(weights["Embedding_1"][new], start[1], atol=1e-5)
    if mode == "multichannel":
        assert weights["embedding/static"][good].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"sequence_length": 10**6}, "limit is 20,000"),
        ({"embedding_size": 10**7}, "weights"),
        ({"keep_prob": 0}, "keep_prob"),
        ({"epoch": 3}, "no setting called 'epoch'"),
        ({"preset": "bert"}, "no preset"),
    ],
)
def test_bad_settings_are_refused_and_leave_nothing(tmp_path, sample, settings, message):
    with pytest.raises(TextCNNError, match=message):
        textcnn_v1.train(*sample, tmp_path / "run", **settings)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ("one text", ["a"], "list of texts"),
        (["a", None], ["x", "y"], "not a string"),
        (["a", "b"], ["x"], "2 texts but 1 labels"),
        (["a", "b"], ["x", float("nan")], "no label"),
        (["a", "b", "c"], ["good", "Good", "bad"], "differ only in case"),
    ],
)
def test_bad_arguments_are_named(texts, labels, message):
    with pytest.raises(TextCNNError, match=message):
        textcnn_v1.train(texts, labels)


@pytest.mark.parametrize(
    ("tokens", "flag", "advice"),
    [(20_000, "--sequence-length=20000", "--batch-size"), (9, "--embedding-size=200000", "--emb")],
)
@only_in_ci
def test_a_job_that_cannot_fit_in_memory_is_refused_at_once(tmp_path, tokens, flag, advice):
    rows = "".join(f"{'so ' * (tokens - 1)}w{i},{'ab'[i % 2]}\n" for i in range(72))
    (tmp_path / "d.csv").write_text("text,label\n" + rows)
    done = subprocess.run(
        [*PROGRAM, "train", "d.csv", "--out", "run", flag, "--num-filters=192"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (6 * 2**30,) * 2),
        capture_output=True,
        text=True,
        cwd=tmp_path,
        timeout=120,
    )
    assert done.returncode == 2 and f"GB. Lower {advice}" in done.stderr
    assert not (tmp_path / "run").exists()


def test_many_distinct_sets_of_many_labels_take_little_memory():
    names = list(map(str, range(10_000)))
    labels = [(names[i % 10_000], names[i // 7]) for i in range(30_000)] + [()]
    tracemalloc.start()
    targets = Targets(labels, names)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6 and not targets[-1:].any()
    assert np.argwhere(targets[np.array([10_009, 30_000, 0])]).tolist() == [
        [0, 9],
        [0, 1429],
        [2, 0],
    ]
