"""The benchmark, for an idle Linux machine. It prints Markdown tables.

    python scripts/benchmark peers      a step, against TensorFlow 1.15, Keras 3 and PyTorch
    python scripts/benchmark prediction against TensorFlow 1.15 and onnxruntime
    python scripts/benchmark raw        from raw text, and from a cold start, beside fastText
    python scripts/benchmark sizes      the fast engine against the literal one, at the extremes
    python scripts/benchmark commands   whole commands and Python calls
    python scripts/benchmark scale      a million texts
    python scripts/benchmark reading    a million rows, in each form
    python scripts/benchmark accuracy --sets FOLDER    `default` against a linear model; it resumes

The peers come with pip install ".[benchmark]". TORCH_PYTHON may name a Python that has PyTorch.
--tiny only shows that a part runs: small sizes, one round, and only our own code and export.
"""

import argparse
import logging
from pathlib import Path

from accuracy import accuracy
from engines import peers, prediction, sizes
from interfaces import commands, raw, scale
from reading import reading

PARTS = {part.__name__: part for part in (peers, prediction, raw, sizes, commands, scale, reading)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=[*PARTS, "accuracy"])
    parser.add_argument("--sets", type=Path, help="NAME.train.* and NAME.test.* files")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("runs/folds"))
    parser.add_argument("--tiny", action="store_true")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    if args.part == "accuracy":
        accuracy(args.sets, args.seeds, args.out, args.tiny)
    else:
        PARTS[args.part](args.tiny)
