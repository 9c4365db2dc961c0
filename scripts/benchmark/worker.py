"""One contender in a process of its own, which does a round of work whenever it is asked.

    PYTHON worker.py CONTENDER WORK.npz

This file and contender_tf1.py also run on Python 3.7, the last that TensorFlow 1.15 supports.
"""

import importlib
import json
import sys
import time

import numpy as np


def main() -> None:
    module, _, option = sys.argv[1].partition(":")
    with np.load(sys.argv[2]) as arrays:
        work, ids, targets = json.loads(str(arrays["work"])), arrays["ids"], arrays["targets"]
    contender = importlib.import_module("contender_" + module)
    size = work["batch_size"]
    starts = range(0, len(ids), size)
    if work["kind"] == "step":
        run = contender.trainer(work, option)
        calls = [(ids[i : i + size], targets[i : i + size]) for i in starts]
    else:
        predict = contender.predictor(work, option)
        run, calls = (
            lambda batches: [predict(x) for x in batches],
            [ids[i : i + size] for i in starts],
        )
    run(calls[:5] if size < len(ids) else [ids[:2048]])
    print("ready", flush=True)
    for _ in sys.stdin:
        started = time.perf_counter()
        run(calls)
        seconds = (time.perf_counter() - started) / len(calls)
        print(seconds, flush=True)


if __name__ == "__main__":
    main()
