"""Whole commands and Python calls, small and large."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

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
_FASTTEXT = "import fasttext, sys; fasttext.load_model(sys.argv[1]).predict(['a fine film'])"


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


def made_up_texts(source: str, count: int, longest: int) -> list[str]:
    """Words drawn with a named set's frequencies."""
    random, words = np.random.default_rng(0), " ".join(load_named(source).train.texts).split()
    sizes = random.integers(3, longest, count, endpoint=True)
    return [" ".join(map(words.__getitem__, random.integers(len(words), size=n))) for n in sizes]


def raw(tiny: bool) -> None:
    """Each model is trained for an epoch, since its weights do not change its speed."""
    count, rounds = (100, 1) if tiny else (100_000, 5)
    with tempfile.TemporaryDirectory() as folder:
        starts: dict[str, list] = {
            "`import tensorflow`": [sys.executable, "-c", "import tensorflow"]
        }
        rows = []
        for data, longest in [("sample", 20)] if tiny else [("mr", 39), ("trec", 17)]:
            examples, texts = load_named(data).train, made_up_texts(data, count, longest)
            labels = [label for (label,) in examples.labels]
            for preset in ("britz", "default"):
                run, name = Path(folder, preset + data), f"`{preset}` on {data.upper()}"
                model = textcnn_v1.train(examples.texts, labels, run, preset=preset, epochs=1)
                work = partial(model.predict, texts), partial(model.logits, model.encode(texts))
                whole, bare = np.median([[timed(call) for call in work] for _ in range(rounds)], 0)
                rows.append([name, f"{count / whole:,.0f}", f"{whole / bare:.2f}×"])
                starts[name] = [*PROGRAM, "predict", run, "--text", "a fine film"]
            if not tiny:
                name, file = f"fastText on {data.upper()}", Path(folder, data)
                predict = partial(_fasttext(examples.texts, labels, file).predict, texts)
                rows.append(
                    [name, f"{count / np.median([timed(predict) for _ in range(rounds)]):,.0f}", ""]
                )
                starts[name] = [sys.executable, "-c", _FASTTEXT, file]
        measured = [[measure(*command) for command in starts.values()] for _ in range(rounds)]
    costs = {
        n: [f"{s:.2f}", f"{mb:,.0f}"]
        for n, (s, mb) in zip(starts, np.median(measured, 0), strict=True)
    }
    rows = [[name, *costs[name], *rest] for name, *rest in [[next(iter(starts)), "", ""], *rows]]
    header = ["", "cold start, s", "peak MB", "raw texts a second", "time against ids to logits"]
    print_table(header, rows)


def _fasttext(texts: list[str], labels: list[str], file: Path) -> Any:
    import fasttext

    file.write_text(
        "".join(map("__label__{} {}\n".format, labels, texts, strict=True)), encoding="utf-8"
    )
    model = fasttext.train_supervised(str(file), epoch=1, verbose=0)
    model.save_model(str(file))
    return model


def commands(tiny: bool) -> None:
    from textcnn_v1.hooks import Hook, Run
    from textcnn_v1.runs.training import RunOptions, train_run

    class Clock(Hook):
        order, in_steps = 900, 0.0

        def before_step(self, run: Run, feed_dict: dict) -> None:
            self.in_steps -= time.perf_counter()

        def after_step(self, run: Run) -> None:
            self.in_steps += time.perf_counter()

    data, steps, rounds = ("sample", 5, 1) if tiny else ("mr", 1500, 3)
    with tempfile.TemporaryDirectory() as folder:
        run, old, clock = Path(folder, "run"), Path(folder, "old"), Clock()
        settings, options = {"preset": "britz", "steps": steps}, RunOptions(run, hooks=[clock])
        whole = timed(lambda: train_run(load_named(data), settings, options))
        share = f"{whole:.1f} s, {clock.in_steps / whole:.0%} of it in steps"
        rows = [[f"training `britz` on MR for {steps:,} steps", share]]

        textcnn_v1.load(run).export(old, "tf1")
        for path in set(old.iterdir()) - {old / "checkpoints", old / "vocab"}:
            path.unlink()  # What is left is a legacy run.

        timings: dict[str, list] = {
            "`--help`": [*PROGRAM, "--help"],
            "`predict`, one text, legacy run": [*PROGRAM, "predict", old, "--text", "a fine film"],
            "`explain`, one text": [*PROGRAM, "explain", run, "--text", "a fine film"],
            "`eval` on MR": [*PROGRAM, "eval", run, data],
            "`compare A B`": [*PROGRAM, "compare", run, old],
        }
        times = [[measure(*command).seconds for command in timings.values()] for _ in range(rounds)]
        rows += [[name, f"{s:.2f} s"] for name, s in zip(timings, np.median(times, 0), strict=True)]
        cv = "cv sample --folds 2 --steps 2" if tiny else "cv cr --folds 4"
        for jobs in (1,) if tiny else (1, 2):
            cost = measure(*PROGRAM, *cv.split(), "--jobs", jobs, "--out", Path(folder, str(jobs)))
            rows.append([f"`{cv} --jobs {jobs}`", f"{cost.seconds:.1f} s"])
    print_table(["work", "time"], rows)


def scale(tiny: bool) -> None:
    count = 2000 if tiny else 1_000_000
    texts, small = made_up_texts("sample" if tiny else "mr", count, 12), f"{count // 10:,}"
    files = {small: texts[: count // 10]}
    if not tiny:
        long_line = [*texts[: count // 2], "so long " * 625_000, *texts[count // 2 :]]
        files |= {f"{count:,}": texts, f"{count:,} and a 5 MB line": long_line}
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, lines in files.items():
            file, run = Path(folder, "data.jsonl"), Path(folder, name)
            records = ({"text": text, "label": " the " in text} for text in lines)
            file.write_text("".join(json.dumps(record) + "\n" for record in records))
            train = measure(*PROGRAM, "train", file, "--epochs", 1, "--out", run)
            predict = measure(*PROGRAM, "predict", Path(folder, small), file, "--json")
            rows.append([name, *(f"{figure:,.0f}" for figure in (*train, *predict))])
    print_table(["short texts", "one epoch, s", "peak MB", "predict, s", "peak MB"], rows)
