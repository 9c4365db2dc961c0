import json

import numpy as np
import pytest
import tensorflow as tf

import textcnn_v1
from tests.shared import ROOT, only_in_ci, snapshot, succeed

TEXTS = ["a wonderful film", "the food was cold and awful", ""]

TF1_PROGRAM = """
import json, os, sys
import tensorflow as tf
assert tf.__version__ == "1.15.5"
results = []
for folder, ids in json.load(sys.stdin):
    if os.path.exists(folder + "/vocab"):
        processor = tf.contrib.learn.preprocessing.VocabularyProcessor.restore(folder + "/vocab")
        ids = list(processor.transform(ids))
    prefix = tf.train.latest_checkpoint(folder + "/checkpoints")
    with tf.Graph().as_default() as graph, tf.Session() as session:
        tf.train.import_meta_graph(prefix + ".meta").restore(session, prefix)
        feed = {"input_x:0": ids, "dropout_keep_prob:0": 1.0}
        scores, classes = session.run(["output/scores:0", "output/predictions:0"], feed)
        assert (scores.argmax(1) == classes).all()
        tf.train.AdamOptimizer().minimize(graph.get_tensor_by_name("loss/loss:0"))
    results.append(scores.tolist())
print(json.dumps(results))
"""


@only_in_ci
def test_tensorflow_1_15_runs_our_exports_and_run_folders(tmp_path, britz_run, default_run):
    britz, default = textcnn_v1.load(britz_run), textcnn_v1.load(default_run)
    britz.export(tmp_path / "britz", "tf1")
    default.export(tmp_path / "default", "tf1")
    ids = default.encode(TEXTS).tolist()
    work = [
        [str(tmp_path / "britz"), TEXTS],
        [str(tmp_path / "default"), ids],
        [str(default_run), ids],
    ]
    python = succeed(ROOT / "scripts/tf1-python").stdout.strip()
    printed = succeed(python, "-c", TF1_PROGRAM, input=json.dumps(work)).stdout
    results = json.loads(printed.splitlines()[-1])
    for model, scores in zip((britz, default, default), results, strict=True):
        np.testing.assert_allclose(scores, model.logits(model.encode(TEXTS)), 0, 1e-5)


@pytest.mark.parametrize("fixture", ["britz_run", "default_run"])
def test_both_exports_give_our_logits(request, cli, tmp_path, fixture):
    run = request.getfixturevalue(fixture)
    model, served, old = textcnn_v1.load(run), tmp_path / "served", tmp_path / "old [1]"
    ids = model.encode(TEXTS)
    assert cli("export", run, "--format", "savedmodel", "--out", served).status == 0
    loaded = tf.saved_model.load(str(served))
    outputs = loaded.signatures["serving_default"](ids=tf.constant(ids))
    np.testing.assert_allclose(outputs["logits"], model.logits(ids), 0, 1e-5)
    np.testing.assert_allclose(outputs["probabilities"], model.predict_proba(TEXTS), 0, 1e-5)
    assert (served / "assets/labels.txt").read_text().split() == model.labels
    assert (served / "assets/vocab.txt").read_text("utf-8").split() == model.vocabulary.words

    result = cli("export", run, "--format", "tf1", "--out", old)
    assert (old / "vocab").exists() == (fixture == "britz_run") == ("word list" not in result.err)
    assert cli("compare", run, old, "--text", TEXTS[0]).status == 0
    assert cli("compare", old).status == 0


@pytest.mark.parametrize("kind", ["tf1", "savedmodel"])
def test_an_export_overwrites_nothing(cli, tmp_path, britz_run, kind):
    (tmp_path / "folder").mkdir()
    for name in ("folder/notes", "file"):
        (tmp_path / name).write_text("mine")
    before = snapshot(tmp_path)
    for out in ("folder", "file"):
        result = cli("export", britz_run, "--format", kind, "--out", out)
        assert result.status == 2 and f"{out} already exists" in result.err
    assert snapshot(tmp_path) == before
