"""Our own loop and predictor. The option is the engine."""

import os
import threading
import traceback
from collections.abc import Callable, Iterator
from itertools import count
from queue import Queue

import numpy as np

from textcnn_v1.bundle import Bundle
from textcnn_v1.classifier import Classifier
from textcnn_v1.config import Sized
from textcnn_v1.data.prepare import Part, Prepared, Targets
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.files import checked
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.runs.starts import Start
from textcnn_v1.runs.training import RunOptions, Training


def trained(work: dict, engine: str, steps: int, *hooks: Hook) -> Bundle:
    """On one empty text, unless a hook brings other batches."""
    settings = work["config"] | {"steps": steps, "evaluate_every": steps}
    config = checked(settings, Sized, "the work")
    words, labels = ([str(i) for i in range(n)] for n in (config.vocab_size, config.num_classes))
    part = Part(
        np.zeros((1, config.sequence_length), np.int32),
        Targets([("0",)], labels),
        np.zeros(1, "<u8"),
    )
    vocabulary = Vocabulary(words, "unicode", config.sequence_length, 0)
    start = Start(config, Prepared(config, vocabulary, tuple(labels), part, part, None, None))
    return Training(start, RunOptions(engine=engine, hooks=hooks)).in_memory().model


def trainer(work: dict, engine: str) -> Callable[[list], object]:
    """The loop runs in a thread, and waits there for each round's batches."""
    rounds: Queue[list] = Queue()

    def batches() -> Iterator[tuple]:
        steps = count(1)
        while True:
            yield from ((next(steps), *batch) for batch in rounds.get())
            rounds.task_done()

    class Feeder(Hook):
        def begin(self, run: Run) -> None:
            run.batches = batches()

    def run(batches: list) -> None:
        rounds.put(batches)
        rounds.join()

    threading.excepthook = lambda failure: (
        traceback.print_exception(failure.exc_value),
        os._exit(1),
    )
    threading.Thread(target=trained, args=(work, engine, 10**9, Feeder()), daemon=True).start()
    return run


def predictor(work: dict, engine: str) -> Callable[[np.ndarray], np.ndarray]:
    return Classifier(trained(work, engine, 1), engine).logits
