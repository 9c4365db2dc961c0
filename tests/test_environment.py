"""Environments without TensorFlow: beside NumPy 2.6, and on Python 3.15."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import textcnn_v1
from tests.shared import GOLDEN, PROGRAM, ROOT, copy_of_source, only_in_ci, succeed

CAUSE = 'beside NumPy 2.6.0, which this environment has. Run: pip install "numpy<2.6"\n'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    succeed(sys.executable, "-m", "pip", "install", "--target", site, "numpy==2.6.0")
    options = {"env": {**os.environ, "PYTHONPATH": str(site)}, "cwd": site}
    return lambda *command: subprocess.run(command, capture_output=True, text=True, **options)


@pytest.mark.parametrize(
    "command",
    [
        [*PROGRAM, "train", "sample"],
        [*PROGRAM, "predict", GOLDEN / "britz", "--text", "fine"],
        [*PROGRAM, "lesson", "1"],
        [sys.executable, ROOT / "scripts/eval.py", "--checkpoint_dir", GOLDEN / "britz"],
    ],
    ids=["train", "predict", "lesson", "eval.py"],
)
def test_a_command_gives_one_line(run, command):
    done = run(*command)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert done.stderr.endswith(CAUSE)


def test_help_still_works(run):
    assert "--preset" in run(*PROGRAM, "train", "--help").stdout


@pytest.mark.parametrize("use", ["TextCNN", "TextCNNClassifier", "train([], [])"])
def test_python_gets_our_error(run, use):
    program = f"import textcnn_v1 as t\ntry: t.{use}\nexcept t.TextCNNError as e: print(e)"
    done = run(sys.executable, "-c", program)
    assert done.stdout.endswith(CAUSE) and not done.stderr


def assert_predicts_alone(run, folder):
    expected = textcnn_v1.load(folder).predict_proba(["what a wonderful film"])[0, 1]
    found = json.loads(run("predict", folder, "--text", "what a wonderful film", "--json").stdout)
    assert found["probabilities"]["positive"] == pytest.approx(expected, abs=1e-6)
    assert json.loads(run("eval", folder, "sample", "--json").stdout)["accuracy"] > 0.7
    assert "= the logit" in run("explain", folder, "--text", "wonderful").stdout


def test_our_own_runs_need_no_tensorflow(run, default_run):
    assert_predicts_alone(lambda *arguments: run(*PROGRAM, *arguments), default_run)


@only_in_ci
def test_python_3_15_predicts_and_says_why_it_cannot_train(tmp_path, default_run):
    succeed(
        succeed(ROOT / "scripts/find-python", "3.15").stdout.strip(), "-m", "venv", tmp_path / "env"
    )
    succeed(tmp_path / "env/bin/pip", "install", copy_of_source(tmp_path))
    assert not list(tmp_path.glob("env/lib/*/site-packages/numpy-2.5*"))

    def run(*arguments):
        command = [tmp_path / "env/bin/textcnn-v1", *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)

    assert_predicts_alone(run, default_run)
    done = run("train", "sample")
    assert done.returncode == 2 and "Python 3.15 yet, so it needs Python 3.14" in done.stderr

    old = ROOT / "tests/runs/format-2"
    done = run("predict", old, "--text", "fine")
    assert done.returncode == 2 and "Export it once" in done.stderr
    (model := textcnn_v1.load(old)).export(tmp_path / "export", "savedmodel")
    found = json.loads(run("predict", "export", "--text", "fine", "--json").stdout)
    assert max(found["probabilities"].values()) == pytest.approx(
        model.predict_proba(["fine"]).max(), abs=1e-6
    )
    shutil.rmtree(tmp_path / "env")
