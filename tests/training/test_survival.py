"""Runs that are killed, moved, shared or starved."""

import gc
import json
import os
import random
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

import textcnn_v1
from tests.shared import (
    PROGRAM,
    ROOT,
    TINY,
    TINY_FLAGS,
    assert_same_run,
    copy_of,
    last_weights,
    only_in_ci,
    snapshot,
)
from textcnn_v1 import TextCNNError, bundle
from textcnn_v1.data.arguments import as_examples
from textcnn_v1.data.examples import Dataset
from textcnn_v1.graph.sessions import assign
from textcnn_v1.hooks import Hook
from textcnn_v1.metrics import History
from textcnn_v1.runs import folder
from textcnn_v1.runs.folder import RunFolder
from textcnn_v1.runs.training import RunOptions, train_run

KILLS = int(os.environ.get("KILLS", 3))
STEPS = 300
FLAGS = ["sample", "--steps", str(STEPS), "--evaluate-every", "5", *TINY_FLAGS]


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory, sample):
    out = tmp_path_factory.mktemp("whole") / "run"
    textcnn_v1.train(*sample, out, steps=STEPS, evaluate_every=5, **TINY)
    return out


def start_until_first_checkpoint(out):
    process = subprocess.Popen(
        [*PROGRAM, "train", *FLAGS, "--out", out], stderr=subprocess.PIPE, cwd=ROOT
    )
    while not (out / "metrics.json").exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)
    return process


@pytest.mark.parametrize("attempt", range(KILLS))
@only_in_ci
def test_a_killed_run_predicts_and_resumes(tmp_path, cli, uninterrupted, attempt):
    out, chance = tmp_path / "a [1] 好", random.Random(attempt)
    process, step = start_until_first_checkpoint(out), chance.randrange(STEPS // 2)
    while RunFolder(out).history().step < step:
        time.sleep(0.002)
    time.sleep(chance.uniform(0, 0.05))
    process.kill()
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    assert cli("predict", out, "--text", "fine").status == 0
    assert cli("train", *FLAGS, "--out", out, "--resume").status == 0
    assert_same_run(out, uninterrupted)


@only_in_ci
def test_ctrl_c_saves_and_says_how_to_go_on(tmp_path, cli, uninterrupted):
    process = start_until_first_checkpoint(tmp_path / "run")
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1].decode()
    assert process.returncode == 130 and "--resume" in message and "Traceback" not in message
    assert cli("train", "sample", "--out", "run", "--resume").status == 0
    assert_same_run(tmp_path / "run", uninterrupted)


@pytest.mark.parametrize("preset", ["britz", "kim", "brightmart"])
def test_each_preset_resumes_exactly(tmp_path, sample, preset):
    settings = {"preset": preset, "evaluate_every": 10, "sequence_length": 24, **TINY}
    textcnn_v1.train(*sample, tmp_path / "whole", steps=30, **settings)
    textcnn_v1.train(*sample, tmp_path / "parts", steps=10, **settings)
    textcnn_v1.train(*sample, tmp_path / "parts", steps=30, resume=True)
    assert_same_run(tmp_path / "whole", tmp_path / "parts")


def test_a_run_is_never_overwritten_shared_or_resumed_differently(tmp_path, sample, britz_run):
    run, (texts, labels) = copy_of(britz_run, tmp_path), sample
    before = snapshot(run)
    with pytest.raises(TextCNNError, match="already holds a run"):
        textcnn_v1.train(texts, labels, run)
    with pytest.raises(TextCNNError, match="is not a run"):
        textcnn_v1.train(texts, labels, tmp_path)
    with pytest.raises(TextCNNError, match="data has changed"):
        textcnn_v1.train(["new", *texts[1:]], labels, run, resume=True)
    with pytest.raises(TextCNNError, match="seed was 0 and is now 1"):
        textcnn_v1.train(texts, labels, run, resume=True, seed=1)
    with RunFolder(run).locked(), pytest.raises(TextCNNError, match="Another trainer"):
        textcnn_v1.train(texts, labels, run, resume=True)
    assert snapshot(run) == before


def test_a_copy_trains_on_without_touching_the_original(tmp_path, sample, britz_run):
    before = snapshot(britz_run)
    textcnn_v1.train(*sample, copy_of(britz_run, tmp_path), resume=True, steps=40)
    assert snapshot(britz_run) == before
    assert not any(str(britz_run.parent).encode() in content for content in before.values())


@only_in_ci
def test_a_full_disk_leaves_the_last_checkpoint(tmp_path, cli, britz_run):
    run = copy_of(britz_run, tmp_path)
    limit = next(run.glob("checkpoints/*.data*")).stat().st_size // 2
    done = subprocess.run(
        [*PROGRAM, "train", "sample", "--out", run, "--resume", "--steps", "30"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
        cwd=ROOT,
    )
    assert done.returncode == 2 and "last good checkpoint is intact" in done.stderr
    assert "File too large" in done.stderr
    np.testing.assert_equal(last_weights(run), last_weights(britz_run))


@pytest.mark.parametrize("name", ["W_projection", "convolution-pooling-1/b-1"])
def test_a_nan_is_never_saved(tmp_path, sample, name):
    class Poison(Hook):
        def after_step(self, run):
            if run.step == 4:
                variable = run.cnn.variables[name]
                assign(run.session, {name: variable}, {name: np.full(variable.shape, np.nan)})

    options = RunOptions(tmp_path / "run", hooks=[Poison()])
    settings = {"steps": 6, "evaluate_every": 2, "average_decay": 0, **TINY}
    with pytest.raises(TextCNNError, match="diverged.* step 4"):
        train_run(Dataset(as_examples(*sample)), settings, options)
    assert [index.stem for index in tmp_path.glob("run/checkpoints/*.index")] == ["model-2"]
    assert np.isfinite(textcnn_v1.load(tmp_path / "run").predict_proba(["fine"])).all()


def test_a_rate_that_diverges_is_one_message(cli):
    flags = ["--preset", "britz", "--learning-rate", 1e30, *TINY_FLAGS]
    result = cli("train", "sample", "--out", "run", *flags)
    assert result.status == 2 and "diverged" in result.err and "--learning-rate" in result.err


@pytest.mark.parametrize("metrics", [None, {"step": 0, "seconds": 0, "evaluations": []}])
def test_a_checkpoint_that_is_not_accounted_for_is_never_deleted(cli, tmp_path, britz_run, metrics):
    run = copy_of(britz_run, tmp_path)
    (run / "metrics.json").unlink()
    if metrics:
        (run / "metrics.json").write_text(json.dumps(metrics))
    before = snapshot(run)
    for more in (["--resume"], []):
        assert cli("train", "sample", "--out", run, *more).status == 2
    assert snapshot(run) == before


def test_rotation_leaves_a_checkpoint_that_somebody_put_there(tmp_path, sample, britz_run):
    run = copy_of(britz_run, tmp_path)
    (stranger := run / "checkpoints/model-7.index").write_text("mine")
    textcnn_v1.train(*sample, run, resume=True, steps=30)
    assert stranger.read_text() == "mine"


@pytest.mark.parametrize("victim", ["write_bundle", "write_json"])
def test_a_crash_in_the_middle_of_a_save_resumes(tmp_path, sample, monkeypatch, victim):
    settings = {"preset": "britz", "evaluate_every": 10, **TINY}
    textcnn_v1.train(*sample, tmp_path / "whole", steps=20, **settings)
    module = folder.bundle if victim == "write_bundle" else folder
    write = getattr(module, victim)

    def crash(*arguments):
        if (tmp_path / "run/checkpoints/model-20.index").exists():
            raise SystemExit
        write(*arguments)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(module, victim, crash)
        patch.setattr(History, "best", property(lambda h: h.at(h.step)))
        textcnn_v1.train(*sample, tmp_path / "run", steps=20, **settings)
    assert textcnn_v1.load(tmp_path / "run").stored.step == 10
    textcnn_v1.train(*sample, tmp_path / "run", resume=True)
    assert_same_run(tmp_path / "run", tmp_path / "whole")


def test_a_load_survives_a_rotation_under_it(tmp_path, sample, britz_run, monkeypatch):
    run, read = copy_of(britz_run, tmp_path), bundle.read_versioned

    def read_then_rotate(path):
        stated = read(path)
        if path.name == "bundle.json":
            monkeypatch.setattr(bundle, "read_versioned", read)
            textcnn_v1.train(*sample, run, resume=True, steps=300)
        return stated

    monkeypatch.setattr(bundle, "read_versioned", read_then_rotate)
    assert textcnn_v1.load(run).stored.step > 20
    assert not list(run.rglob("*-20.*"))


@only_in_ci
def test_fits_leave_no_graph_behind(sample):
    def graphs():
        gc.collect()
        return sum(isinstance(thing, tf.Graph) for thing in gc.get_objects())

    textcnn_v1.train(*sample, steps=1, **TINY)
    before = graphs()
    for preset in ("default", "britz"):
        textcnn_v1.train(*sample, preset=preset, steps=1, **TINY)
    assert graphs() == before
