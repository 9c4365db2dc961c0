"""The benchmark, for an idle Linux machine. It prints Markdown tables.

    python scripts/benchmark peers      against TensorFlow 1.15, Keras 3 and PyTorch
    python scripts/benchmark sizes      the fast engine against the literal one, at the extremes
    python scripts/benchmark commands   whole commands and Python calls
    python scripts/benchmark scale      a million texts
    python scripts/benchmark reading    a million rows, in each form
    python scripts/benchmark accuracy --sets FOLDER    `default` against a linear model; it resumes

`peers` needs PyTorch: pip install ".[benchmark]", or set TORCH_PYTHON to a Python that has it.
--tiny only shows that a part runs: small sizes, one round, and none but our own contenders.
"""

import argparse
import logging
from pathlib import Path

from accuracy import accuracy
from engines import peers, sizes
from interfaces import commands, scale
from reading import reading

PARTS = {"peers": peers, "sizes": sizes, "commands": commands, "scale": scale, "reading": reading}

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
