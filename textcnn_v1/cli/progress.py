"""Training progress on standard error: a bar in a terminal, plain lines in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tqdm import tqdm

if TYPE_CHECKING:
    from textcnn_v1.training.loop import Status, Watcher

_BAR = "{percentage:3.0f}%|{bar}| step {n_fmt}/{total_fmt}, {remaining} left{postfix}"


@contextmanager
def training_progress() -> Iterator[Watcher]:
    bars: list[tqdm] = []  # Opened at the first step, so that earlier notes stand above it.

    def watch(status: Status) -> None:
        if not bars:
            first = status.step - 1
            bars.append(tqdm(initial=first, bar_format=_BAR, leave=False, disable=None, total=1))
        bar = bars[0]
        bar.total = status.expected_end
        bar.set_postfix_str(f"loss {status.loss:.3f}, accuracy {status.accuracy:.0%}", False)
        bar.update()
        if e := status.evaluation:
            bar.write(
                f"step {e.step:>6,}  train loss {e.train_loss:.3f}, "
                f"accuracy {e.train_accuracy:6.1%}  "
                f"dev loss {e.dev_loss:.3f}, accuracy {e.dev_accuracy:6.1%}",
                sys.stderr,
            )

    try:
        yield watch
    finally:
        for bar in bars:
            bar.close()
