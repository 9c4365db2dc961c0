"""Our own training step and predictor. The option is the engine."""

from collections.abc import Callable
from itertools import count

import numpy as np

from textcnn_v1.config import Config
from textcnn_v1.data.prepare import Prepared
from textcnn_v1.graph.predictor import Rebuilt
from textcnn_v1.training.trainer import Trainer


def _trainer(work: dict, engine: str) -> Trainer:
    # The worker brings the batches, and the raced presets do nothing by the epoch.
    unused: dict = dict.fromkeys(["vocabulary", "labels", "train", "dev", "vectors"], ())
    return Trainer(Prepared(Config(**work["config"]), **unused), engine)


def trainer(work: dict, engine: str) -> Callable[[list], object]:
    ours, numbers = _trainer(work, engine), count(1)
    return lambda batches: [ours.step(next(numbers), *batch) for batch in batches]


def predictor(work: dict, engine: str) -> Callable[[np.ndarray], np.ndarray]:
    return Rebuilt(Config(**work["config"]), _trainer(work, engine).weights(), engine).logits
