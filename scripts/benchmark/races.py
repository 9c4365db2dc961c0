"""Timing contenders against each other. They take turns, so that noise falls on all alike."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from textcnn_v1.config import Sized

HERE = Path(__file__).parent
CONTENDERS = {
    "fast": "ours:fast",
    "literal": "ours:literal",
    "TensorFlow 1.15": "tf1",
    "Keras": "keras",
    "Keras, XLA": "keras:xla",
    "PyTorch": "torch",
    "onnxruntime": "onnx",
}


class Work(NamedTuple):
    kind: str  # "step" or "predict"
    config: Sized
    ids: np.ndarray  # Those of one round.
    batch_size: int  # Texts in one timed call.


@cache
def _python(contender: str) -> str:
    if contender == "tf1":
        return subprocess.check_output([HERE.parent / "tf1-python"], text=True).strip()
    return (
        os.environ.get("TORCH_PYTHON", sys.executable) if contender == "torch" else sys.executable
    )


def race(work: Work, names: list[str], rounds: int, onednn: bool = False) -> dict[str, list[float]]:
    """Each contender's seconds for one call, in each round. `onednn` is for our engines; Keras
    runs with TensorFlow's own choice for this processor."""
    classes = work.config.num_classes
    labels = np.random.default_rng(0).integers(classes, size=len(work.ids))
    details = {"kind": work.kind, "config": asdict(work.config), "batch_size": work.batch_size}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "work.npz")
        np.savez(
            file, work=json.dumps(details), ids=work.ids, targets=np.eye(classes, dtype="f")[labels]
        )
        workers = {name: _start(CONTENDERS[name], file, onednn) for name in names}
        for name, worker in workers.items():
            _answer(name, worker)
    answers: dict[str, list[float]] = {name: [] for name in names}
    for _ in range(rounds):
        for name, worker in workers.items():
            print(file=worker.stdin, flush=True)
            answers[name].append(float(_answer(name, worker)))
    for worker in workers.values():
        worker.communicate()
    return answers


def _start(contender: str, file: Path, onednn: bool) -> subprocess.Popen:
    environment = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3"}
    environment.pop("TF2_BEHAVIOR", None)  # Importing TensorFlow 2 sets it, and 1.15 would obey.
    if contender.startswith("ours"):
        environment["TF_ENABLE_ONEDNN_OPTS"] = str(int(onednn))
    command = [_python(contender), str(HERE / "worker.py"), contender, str(file)]
    pipe = subprocess.PIPE
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=environment
    )


def _answer(name: str, worker: subprocess.Popen) -> str:
    assert worker.stdout is not None
    if not (line := worker.stdout.readline()):
        sys.exit(f"{name} stopped:\n{worker.communicate()[1][-2000:]}")
    return line
