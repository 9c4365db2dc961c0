"""One seed gives one model, from Python with oneDNN on and from the command line with it off."""

import json
import os
import re
import sys

import numpy as np
import tensorflow as tf

import textcnn_v1
from tests.shared import TINY, assert_same_run, only_in_ci, succeed
from textcnn_v1.config import PRESETS

# Products must be large enough for oneDNN to round them in its own way.
SETTINGS = {"embedding_size": 64, "num_filters": 64, "sequence_length": 32, "evaluate_every": 5}
FLAGS = [f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items()]

PYTHON = """
import json, sys
import tensorflow
import textcnn_v1
from textcnn_v1.data.named import load_named
sample = load_named("sample").train
for settings in json.load(sys.stdin):
    textcnn_v1.train(sample.texts, [label for (label,) in sample.labels], **settings)
"""
COMMAND_LINE = """
import json, sys
from textcnn_v1.cli.main import main
sys.exit(any(main(["train", "sample", *flags]) for flags in json.load(sys.stdin)))
"""


def run_with_onednn(program, work, folder):
    environment = {**os.environ, "TF_ENABLE_ONEDNN_OPTS": "1"}
    environment.pop("TF_CPP_MIN_LOG_LEVEL", None)
    options = {"input": json.dumps(work), "env": environment, "cwd": folder}
    return succeed(sys.executable, "-c", program, **options).stderr


@only_in_ci
def test_both_give_the_same_weights_and_a_run_resumes_across_them(tmp_path):
    in_python = [
        {"out": f"{preset}-{name}", "preset": preset, "steps": steps, **SETTINGS}
        for preset in PRESETS
        for name, steps in (("python", 10), ("both", 5))
    ]
    banners = run_with_onednn(PYTHON, in_python, tmp_path)
    assert "oneDNN" in banners
    commands = [
        [f"--preset={preset}", "--steps=10", *FLAGS, *more]
        for preset in PRESETS
        for more in ([f"--out={preset}-command"], [f"--out={preset}-both", "--resume"])
    ]
    screen = run_with_onednn(COMMAND_LINE, commands, tmp_path)
    for preset in PRESETS:
        assert_same_run(tmp_path / f"{preset}-python", tmp_path / f"{preset}-command")
        assert_same_run(tmp_path / f"{preset}-python", tmp_path / f"{preset}-both")
    assert not re.search(r"oneDNN|TensorFlow|absl|\.cc:\d", screen)


def test_a_callers_gradient_tape_changes_nothing(sample):
    with tf.GradientTape():
        taped = textcnn_v1.train(*sample, steps=2, **TINY)
    plain = textcnn_v1.train(*sample, steps=2, **TINY)
    np.testing.assert_equal(taped.stored.weights, plain.stored.weights)
