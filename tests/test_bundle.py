"""A model is one value: whatever holds it, and whichever way it is named, it answers the same."""

import json
import sys

import numpy as np
import pytest

import textcnn_v1
from tests.legacy.edits import edited_weights
from tests.shared import GOLDEN, ROOT, TINY, copy_of, snapshot, succeed
from textcnn_v1 import TextCNNError
from textcnn_v1.runs.folder import RunFolder

TEXTS = ["A wonderful FILM!", "cold food, awful staff", "", "좋은 영화", "good " * 99]


def assert_same_model(model, expected):
    assert (model.labels, model.stored.threshold) == (expected.labels, expected.stored.threshold)
    assert model.encode(TEXTS).tolist() == expected.encode(TEXTS).tolist()
    np.testing.assert_allclose(model.predict_proba(TEXTS), expected.predict_proba(TEXTS), 0, 1e-6)
    assert model.explain(TEXTS)[0].phrases == expected.explain(TEXTS)[0].phrases


def edit(path, change):
    value = json.loads(path.read_bytes())
    change(value)
    path.write_text(json.dumps(value))


@pytest.fixture(scope="module")
def tagged(tmp_path_factory, sample):
    """A multi-label run whose threshold is not a half, and whose best step is not its last."""
    texts, labels = sample
    tags = [[label, "rare"] if i % 3 else [label] for i, label in enumerate(labels)]
    dev = texts[:60], [["rare"] if label == "positive" else ["positive"] for label in labels[:60]]
    out = tmp_path_factory.mktemp("tagged") / "run"
    settings = {"steps": 60, "evaluate_every": 4, "learning_rate": 0.03, **TINY}
    model = textcnn_v1.train(texts, tags, out, dev=dev, **settings)
    assert model.stored.threshold != 0.5 and model.stored.step < 60
    return out


@pytest.mark.parametrize("kind", ["run", "tf1", "savedmodel"])
def test_any_path_into_a_run_or_an_export_opens_it_as_ours(tmp_path, tagged, kind):
    expected, home = textcnn_v1.load(tagged), tmp_path / "above/model"
    if kind == "run":
        copy_of(tagged, tmp_path, "above/model")
    else:
        expected.export(home, kind)
    (tmp_path / "link").symlink_to(home / ("variables" if kind == "savedmodel" else "checkpoints"))
    for path in [tmp_path / "above", tmp_path / "link", home, *home.rglob("*")]:
        if "model-60" not in path.name:
            assert_same_model(textcnn_v1.load(path), expected)
    assert_same_model(textcnn_v1.load(home, engine="literal"), expected)


def test_a_prefix_gives_that_steps_weights_and_threshold(tmp_path, tagged):
    run = copy_of(tagged, tmp_path)
    edit(run / "metrics.json", lambda value: value["evaluations"][-1].update(threshold=0.77))
    best, last = textcnn_v1.load(run), textcnn_v1.load(run / "checkpoints/model-60")
    assert (last.stored.step, last.stored.threshold, last.labels) == (60, 0.77, best.labels)
    assert np.abs(last.predict_proba(TEXTS) - best.predict_proba(TEXTS)).max() > 0.01
    with pytest.raises(TextCNNError, match="no run or checkpoint"):
        textcnn_v1.load(run / "checkpoints/model-61")


def test_an_export_that_was_trained_on_elsewhere_has_its_new_weights(tmp_path, britz_run):
    textcnn_v1.load(britz_run).export(tmp_path / "old", "tf1")
    with edited_weights(tmp_path / "old") as weights:
        weights["output/b"][0] += 100
    assert set(textcnn_v1.load(tmp_path / "old").predict(TEXTS)) == {"negative"}


@pytest.mark.parametrize("case", ["britz", "brightmart-bn-multilabel"])
@pytest.mark.parametrize("kind", ["tf1", "savedmodel"])
def test_a_legacy_models_export_is_the_same_model(tmp_path, case, kind):
    model = textcnn_v1.load(GOLDEN / case)
    model.export(tmp_path / "new", kind)
    assert_same_model(again := textcnn_v1.load(tmp_path / "new"), model)
    assert again.stored.named == model.stored.named == (case != "britz")


def test_a_bundle_predicts_without_tensorflow_or_checkpoints(tmp_path, default_run):
    for name in ("bundle.json", "vocabulary.json", "metagraph.pb", "weights-*.npz"):
        next(default_run.glob(name)).copy_into(tmp_path)
    program = """
import sys, textcnn_v1
for path in sys.argv[1:]:
    model = textcnn_v1.load(path)
    print(*model.predict(["wonderful"]), model.explain(["awful"])[0].label)
print("tensorflow" in sys.modules)
"""
    printed = succeed(sys.executable, "-c", program, tmp_path, default_run, cwd=ROOT).stdout
    assert printed.split() == ["positive", "negative", "positive", "negative", "False"]


@pytest.mark.parametrize(
    ("name", "change", "key"),
    [
        ("bundle.json", {"threshold": 0.99}, "threshold"),
        ("bundle.json", {"labels": ["a", "b", "c"]}, "labels"),
        ("vocabulary.json", {"tokenizer": "kim"}, "text_rules"),
        ("vocabulary.json", {"margin": 1}, "text_rules"),
    ],
)
def test_compare_sees_rules_labels_and_thresholds(cli, tmp_path, tagged, name, change, key):
    assert cli("export", tagged, "--format", "tf1", "--out", "old").status == 0
    assert cli("compare", tagged, "old").status == 0
    edit(tmp_path / "old" / name, lambda value: value.update(change))
    result = cli("compare", tagged, "old", "--json")
    assert result.status == 1 and result.json[key]
    assert next(iter(change)) in cli("compare", tagged, "old").out


@pytest.mark.parametrize("content", [None, b"", b"null", b"{}", b"[" * 10**5])
@pytest.mark.parametrize(
    "name", "run.json bundle.json vocabulary.json metrics.json weights-*.npz".split()
)
def test_a_damaged_run_is_reported_as_damaged(cli, tmp_path, britz_run, name, content):
    run = copy_of(britz_run, tmp_path, "above/run")
    file = next(run.glob(name))
    file.unlink() if content is None else file.write_bytes(content)
    for path in (run, run.parent, run / "checkpoints/model-20"):
        status, out, err = cli("predict", path, "--text", "fine")
        assert (status, out, err.count("\n")) == (2, "", 1)
        assert "damaged" in err and file.name in err


@pytest.mark.parametrize("source", ["new", "format-2"])
def test_no_value_of_a_wrong_type_gives_a_traceback(cli, tmp_path, britz_run, source):
    run = copy_of(britz_run if source == "new" else ROOT / "tests/runs" / source, tmp_path)
    expected = cli("predict", run, "--text", "fine", "--json").out
    for file in sorted(set(run.glob("*.json")) - {run / "expected.json"}):
        whole = json.loads(file.read_bytes())
        nested = [value for value in whole.values() if isinstance(value, dict)]
        for table in [whole, *nested, *whole.get("evaluations", [])]:
            for key, right in list(table.items()):
                for table[key] in ("20", [[]], None) if right is not None else ([[]],):
                    file.write_text(json.dumps(whole))
                    status, out, err = cli("predict", run, "--text", "fine", "--json")
                    may_be_none = table[key] is None and key in ("unknown_id", "threshold")
                    assert "damaged" in err if status else out == expected or may_be_none, key
                table[key] = right
        file.write_text(json.dumps(whole))


def test_a_run_records_its_dev_rows_and_no_path(tmp_path, sample):
    (vectors := tmp_path / "secret/v.txt").parent.mkdir()
    vectors.write_text("good 1 2 3\nbad -1 -2 -3\n")
    model = textcnn_v1.train(*sample, tmp_path / "run", vectors=vectors, steps=30, num_filters=4)
    model.export(tmp_path / "run/served", "savedmodel")
    for name, content in snapshot(tmp_path / "run").items():
        assert b"secret" not in content and str(tmp_path).encode() not in content, name
    run = RunFolder(tmp_path / "run")
    dev = [[column[row] for row in run.description().dev_rows] for column in sample]
    assert len(dev[0]) == 100
    assert model.evaluate(*dev)["accuracy"] == run.history().best.dev_accuracy
    textcnn_v1.train(*sample, run.path, vectors=vectors, steps=31, resume=True)


@pytest.mark.parametrize("engine", ["fast", "literal"])
@pytest.mark.parametrize(("preset", "name"), [("kim", "W"), ("brightmart", "W_projection")])
def test_features_are_what_the_output_layer_sees(sample, preset, name, engine):
    model = textcnn_v1.train(*sample, preset=preset, steps=5, engine=engine, **TINY)
    weights, logits = model.stored.weights, model.logits(model.encode(TEXTS))
    bias = weights["output/b" if preset == "kim" else "b_projection"]
    np.testing.assert_allclose(model.features(TEXTS) @ weights[name] + bias, logits, atol=1e-6)
    assert model.features([]).shape == (0, 12)
