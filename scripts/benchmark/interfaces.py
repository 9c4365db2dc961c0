"""Whole commands and Python calls, small and large."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

import textcnn_v1
from textcnn_v1.cli.output import print_table
from textcnn_v1.data.named import load_named

PROGRAM = [sys.executable, "-m", "textcnn_v1"]
# A child's peak memory starts at its parent's, so a small process does the measuring.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(*command: object) -> Cost:
    started = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", _MEASURE, *map(str, command)])
    return Cost(time.perf_counter() - started, int(peak) / 1024)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def made_up_texts(count: int, longest: int) -> list[str]:
    """Words drawn with MR's frequencies."""
    random, words = np.random.default_rng(0), " ".join(load_named("mr").train.texts).split()
    sizes = random.integers(3, longest, count, endpoint=True)
    return [" ".join(map(words.__getitem__, random.integers(len(words), size=n))) for n in sizes]


def commands() -> None:
    from textcnn_v1.training.runs import RunOptions, train_run

    with tempfile.TemporaryDirectory() as folder:
        run, old = Path(folder, "run"), Path(folder, "old")
        started, ticks = time.perf_counter(), []
        options = RunOptions(run, watch=lambda s: ticks.append((time.perf_counter(), s.evaluation)))
        train_run(load_named("mr"), {"preset": "britz", "steps": 1500}, options)
        whole = time.perf_counter() - started
        plain = [now - before for (before, _), (now, dev) in pairwise(ticks) if not dev]
        steps = 1500 * sum(plain) / len(plain)
        rows = [
            [
                "training `britz` on MR for 1,500 steps",
                f"{whole:.1f} s, {steps / whole:.0%} of it in steps",
            ]
        ]

        model, texts = textcnn_v1.load(run), made_up_texts(100_000, 39)
        ids = model.encode(texts)
        pairs = [
            (timed(lambda: model.predict(texts)), timed(lambda: model.logits(ids)))
            for _ in range(3)
        ]
        raw, bare = map(median, zip(*pairs, strict=True))
        rows.append(
            ["100,000 raw texts to labels", f"{raw:.2f} s, {raw / bare:.2f}× ids to logits"]
        )
        model.export(old, "tf1")

        timings: dict[str, list] = {
            "`import tensorflow`": [sys.executable, "-c", "import tensorflow"],
            "`--help`": [*PROGRAM, "--help"],
            "`predict`, one text": [*PROGRAM, "predict", run, "--text", "a fine film"],
            "`predict`, one text, legacy run": [*PROGRAM, "predict", old, "--text", "a fine film"],
            "`explain`, one text": [*PROGRAM, "explain", run, "--text", "a fine film"],
            "`eval` on MR": [*PROGRAM, "eval", run, "mr"],
            "`compare A B`": [*PROGRAM, "compare", run, old],
        }
        rounds = [[measure(*command).seconds for command in timings.values()] for _ in range(3)]
        rows += [
            [name, f"{s:.2f} s"] for name, s in zip(timings, np.median(rounds, 0), strict=True)
        ]
        for jobs in (1, 2):
            cv = [
                *PROGRAM,
                "cv",
                "cr",
                "--folds",
                4,
                "--jobs",
                jobs,
                "--out",
                Path(folder, str(jobs)),
            ]
            rows.append([f"`cv cr --folds 4 --jobs {jobs}`", f"{measure(*cv).seconds:.1f} s"])
    print_table(["work", "time"], rows)


def scale() -> None:
    texts = made_up_texts(1_000_000, 12)
    files = {"100,000": texts[:100_000], "1,000,000": texts}
    files["1,000,000 and a 5 MB line"] = [*texts[:500_000], "so long " * 625_000, *texts[500_000:]]
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in files.items():
            file, run = Path(folder, "data.jsonl"), Path(folder, name)
            records = ({"text": text, "label": " the " in text} for text in lines)
            file.write_text("".join(json.dumps(record) + "\n" for record in records))
            train = measure(*PROGRAM, "train", file, "--epochs", 1, "--out", run)
            predict = measure(*PROGRAM, "predict", Path(folder, "100,000"), file, "--json")
            rows.append([name, *(f"{figure:,.0f}" for figure in (*train, *predict))])
    print_table(["short texts", "one epoch, s", "peak MB", "predict, s", "peak MB"], rows)
