#!/usr/bin/env python
"""Britz's eval.py: the same flags, and prediction.csv beside the checkpoints folder."""

import csv
import sys

from textcnn_v1.cli.britz_flags import parse_flags, read_polarity
from textcnn_v1.cli.main import run_program
from textcnn_v1.data.tokens import clean
from textcnn_v1.errors import TextCNNError

SENTENCES = {"a warm and wonderful film": 1, "dull from start to finish": 0}


def main() -> None:
    flags = parse_flags(__doc__, checkpoint_dir="", batch_size=64, eval_train=False)
    if not flags.checkpoint_dir:
        raise TextCNNError("Name the run with --checkpoint_dir.")
    texts, truth = list(SENTENCES), list(SENTENCES.values())
    if flags.eval_train:
        examples = read_polarity(flags).train
        texts = examples.texts
        truth = [int(names == ("positive",)) for names in examples.labels]

    from textcnn_v1 import load

    with load(flags.checkpoint_dir) as model:
        classes = model.predict_proba(texts).argmax(axis=1)
    print(f"Total number of test examples: {len(truth)}")
    print(f"Accuracy: {(classes == truth).mean():g}")

    assert model.stored.prefix is not None
    folder = model.stored.prefix.parent.resolve()
    path = (folder.parent if folder.name == "checkpoints" else folder) / "prediction.csv"
    print(f"Saving evaluation to {path}")
    with open(path, "w", newline="", encoding="utf-8") as file:
        # Cleaning also leaves nothing that a spreadsheet would take for a formula.
        csv.writer(file).writerows(zip(map(clean, texts), map(float, classes), strict=True))


if __name__ == "__main__":
    sys.exit(run_program(main))
