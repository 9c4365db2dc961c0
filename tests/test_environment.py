"""An environment with NumPy 2.6, beside which TensorFlow cannot be imported."""

import os
import subprocess
import sys

import pytest

import textcnn_v1
from tests.shared import GOLDEN, PROGRAM, ROOT, succeed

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


@pytest.mark.parametrize("name", sorted(set(textcnn_v1.__all__) - {"TextCNNError"}))
def test_python_gets_our_error(run, name):
    program = f"import textcnn_v1 as t\ntry: t.{name}\nexcept t.TextCNNError as e: print(e)"
    done = run(sys.executable, "-c", program)
    assert done.stdout.endswith(CAUSE) and not done.stderr
