"""Runs that are killed, moved, shared or starved."""

import json
import os
import random
import resource
import signal
import subprocess
import time

import numpy as np
import pytest

import textcnn_v1
from tests.shared import (
    IN_CI,
    PROGRAM,
    ROOT,
    TINY,
    TINY_FLAGS,
    assert_same_run,
    copy_of,
    last_weights,
    snapshot,
)
from textcnn_v1 import TextCNNError
from textcnn_v1.storage.run_folder import RunFolder

KILLS = int(os.environ.get("KILLS", 3 if IN_CI else 1))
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


def test_ctrl_c_saves_and_says_how_to_go_on(tmp_path, cli, uninterrupted):
    process = start_until_first_checkpoint(tmp_path / "run")
    process.send_signal(signal.SIGINT)
    message = process.communicate()[1].decode()
    assert process.returncode == 130 and "--resume" in message and "Traceback" not in message
    assert cli("train", "sample", "--out", "run", "--resume").status == 0
    assert_same_run(tmp_path / "run", uninterrupted)


@pytest.mark.parametrize("preset", ["britz", "kim", "brightmart"])
def test_each_preset_resumes_exactly(tmp_path, sample, preset):
    settings = {"preset": preset, "evaluate_every": 10, **TINY}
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


def test_a_nan_loss_is_never_saved(cli, tmp_path):
    flags = ["--preset", "britz", "--evaluate-every", 1, "--learning-rate", 1e30, *TINY_FLAGS]
    result = cli("train", "sample", "--out", "run", *flags)
    assert result.status == 2 and "diverged" in result.err
    for index in tmp_path.glob("run/checkpoints/*.index"):
        weights = textcnn_v1.load(index).stored.weights
        assert all(np.isfinite(value).all() for value in weights.values())


@pytest.mark.parametrize(
    "folder", sorted((ROOT / "tests/runs").glob("format-*")), ids=lambda p: p.name
)
def test_a_run_of_every_released_format_opens_whole(tmp_path, folder):
    expected, run = json.loads((folder / "expected.json").read_text()), copy_of(folder, tmp_path)
    model = textcnn_v1.load(run)
    assert model.labels == expected["labels"]
    np.testing.assert_allclose(
        model.predict_proba(expected["texts"]), expected["probabilities"], atol=1e-5
    )
    textcnn_v1.train(expected["texts"], expected["truth"], run, resume=True, steps=25)
    assert RunFolder(run).history().step == 25
