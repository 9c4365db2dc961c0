#!/usr/bin/env python
"""Britz's train.py: the same flags, and a run in runs/SECONDS."""

import sys
import time
from datetime import datetime
from pathlib import Path

from textcnn_v1.cli.britz_flags import parse_flags, read_polarity
from textcnn_v1.cli.main import run_program
from textcnn_v1.errors import check_tensorflow


def main() -> None:
    flags = parse_flags(
        __doc__,
        dev_sample_percentage=0.1,
        embedding_dim=128,
        filter_sizes=(3, 4, 5),
        num_filters=128,
        dropout_keep_prob=0.5,
        l2_reg_lambda=0.0,
        batch_size=64,
        num_epochs=200,
        evaluate_every=100,
        checkpoint_every=100,
        num_checkpoints=5,
    )
    settings = {
        "preset": "britz",
        "dev_fraction": flags.dev_sample_percentage,
        "embedding_size": flags.embedding_dim,
        "filter_sizes": flags.filter_sizes,
        "num_filters": flags.num_filters,
        "keep_prob": flags.dropout_keep_prob,
        "l2": flags.l2_reg_lambda,
        "batch_size": flags.batch_size,
        "epochs": flags.num_epochs,
        "evaluate_every": flags.evaluate_every,
    }
    dataset = read_polarity(flags)

    check_tensorflow("train.py")
    from textcnn_v1.hooks import Hook, Run
    from textcnn_v1.runs.training import RunOptions, train_run

    class Report(Hook):
        def after_step(self, run: Run) -> None:
            run.save |= run.step % flags.checkpoint_every == 0
            show(run.step, run.loss, run.accuracy)

        def after_save(self, run: Run) -> None:
            if dev := run.history.at(run.step):
                print("\nEvaluation:")
                show(run.step, dev.dev_loss, dev.dev_accuracy)
                print()

    out = Path("runs", str(int(time.time()))).absolute()
    print(f"Writing to {out}\n")
    options = RunOptions(out, keep_checkpoints=flags.num_checkpoints, hooks=[Report()])
    print(f"The best checkpoint is {train_run(dataset, settings, options).model.prefix}")


def show(step: int, loss: float, accuracy: float) -> None:
    print(f"{datetime.now().isoformat()}: step {step}, loss {loss:g}, acc {accuracy:g}")


if __name__ == "__main__":
    sys.exit(run_program(main))
