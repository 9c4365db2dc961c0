"""Places and helpers that several test files use."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from textcnn_v1.runs.checkpoints import read_checkpoint
from textcnn_v1.runs.folder import RunFolder

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"  # Other people's data and checkpoints, beside the checkout.
GOLDEN = ROOT / "tests" / "golden"
FORMS = ROOT / "tests" / "forms"
INPUTS = ROOT / "tests" / "inputs"
PROGRAM = [sys.executable, "-m", "textcnn_v1"]

TINY = {"embedding_size": 8, "num_filters": 4}
TINY_FLAGS = ["--embedding-size", "8", "--num-filters", "4"]

IN_CI = bool(os.environ.get("CI"))
needs_shared = pytest.mark.skipif(not SHARED.is_dir() and not IN_CI, reason="../shared is absent")
only_in_ci = pytest.mark.skipif(not IN_CI, reason="slow, or needs TensorFlow 1.15; set CI=1")


def golden(case):
    """A golden folder's facts and arrays."""
    folder = GOLDEN / case
    return json.loads((folder / "expected.json").read_text()), np.load(folder / "expected.npz")


def copy_of(folder, tmp_path, name="copy"):
    return Path(shutil.copytree(folder, tmp_path / name))


def copy_of_source(tmp_path):
    """What pip needs to build the package, where its leavings do no harm."""
    source, compiled = tmp_path / "source", shutil.ignore_patterns("*.pyc")
    shutil.copytree(ROOT / "textcnn_v1", source / "textcnn_v1", ignore=compiled)
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE", "data_helpers.py"):
        shutil.copy(ROOT / name, source)
    return source


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def last_weights(run):
    folder = RunFolder(run)
    return read_checkpoint(folder.prefix(folder.history().step))


def assert_same_run(a, b):
    np.testing.assert_equal(last_weights(a), last_weights(b))
    first, second = ([e.dev_loss for e in RunFolder(run).history().evaluations] for run in (a, b))
    assert first == second


def succeed(*command, **options):
    """Run a program that has to end well."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done
