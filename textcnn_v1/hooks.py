"""What plugs into `loop.py`, and the state that it shares with them."""

import math
from typing import Any, ClassVar

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.data.prepare import Prepared
from textcnn_v1.metrics import History
from textcnn_v1.model import TextCNN, embed

SHORTEST_EPOCH = 50  # Steps. In fewer, whole tables would change faster than they can learn.


class Run:
    """One run of the loop. Hooks read all of it, and may change what `__init__` sets."""

    # From `after_build` on.
    session: tf.Session
    cnn: TextCNN
    global_step: tf.Variable
    error: tf.Tensor  # What training lowers, beside the penalty. A hook may add to it.
    # From `begin` on.
    train_op: tf.Operation  # A hook may put more after it.
    gradients: dict[str, Any]  # By variable name, before clipping.
    # Of the latest step.
    loss: float
    accuracy: float
    summary: bytes

    def __init__(self, data: Prepared, history: History, threads: int) -> None:
        self.data, self.history, self.threads, config = data, history, threads, data.config
        self.parts: dict[str, Any] = {"embed": embed}  # `TextCNN`'s arguments of these names.
        self.step, self.batches = history.step, data.batches(history.step)
        self.steps_per_epoch = math.ceil(len(data.train) / config.batch_size)
        self.last_step = self.expected_end = config.steps or config.epochs * self.steps_per_epoch
        self.evaluate_every = config.evaluate_every or self.steps_per_epoch
        self.save = self.stop = False  # After this step.
        self.stalled = False  # Early stopping has seen no record for too long.
        self.saved_as: dict[str, Any] = {}  # By variable name; see `SavedWeights`.
        self.epoch = max(len(data.train) // config.batch_size, SHORTEST_EPOCH)  # For whole tables.

    def sweep(self) -> int:
        """The steps for which work on whole tables is now due, or 0: down to 4 times an epoch."""
        gap = min(2 ** max(self.step.bit_length() - 5, 0), self.epoch // 4)
        return 0 if self.step % gap else gap

    def random(self, stream: int) -> np.random.Generator:
        """This step's draws, which a resumed run repeats. Each hook takes a stream of its own."""
        return np.random.default_rng([self.data.config.seed, stream, self.step])

    def tokens(self, feed_dict: dict) -> tuple[np.ndarray, np.ndarray]:
        """The batch without its padding: each token's row, and its id."""
        ids = feed_dict[self.cnn.input_x]
        places = np.flatnonzero(ids > 0)
        return places // ids.shape[1], ids.take(places)

    def refill(self, feed_dict: dict, rows: np.ndarray, tokens: np.ndarray) -> None:
        """The way back from `tokens`. Rows ascend, and what does not fit in one is cut."""
        ids = feed_dict[self.cnn.input_x] = np.zeros_like(feed_dict[self.cnn.input_x])
        starts = np.searchsorted(rows, np.arange(len(ids)))
        columns = self.data.vocabulary.margin + np.arange(len(rows)) - starts[rows]
        fits = columns < ids.shape[1]
        ids[rows[fits], columns[fits]] = tokens[fits]


class Hook:
    """The loop calls these in turn. Hooks go by their `order`, and backwards in `after_save`."""

    order: ClassVar[int] = 100

    def before_build(self, run: Run) -> None:
        """The time to change `run.parts`."""

    def after_build(self, run: Run) -> None:
        """The time to add to `run.error`."""

    def begin(self, run: Run) -> None:
        """The training step is built too, and ops may still be added."""

    def after_create_session(self, run: Run) -> None:
        """The variables have their initial values."""

    def before_step(self, run: Run, feed_dict: dict) -> None: ...

    def after_step(self, run: Run) -> None: ...

    def before_save(self, run: Run) -> None:
        """This comes before the dev data is scored, too."""

    def after_save(self, run: Run) -> None: ...


class SavedWeights(Hook):
    """While a model is scored and saved, `run.saved_as[NAME]` stands in the first rows of NAME.

    The value that training goes on from waits in NAME/live, so a checkpoint holds both.
    """

    order = 200

    def begin(self, run: Run) -> None:
        self.fill, self.swap = [], []
        for name, value in run.saved_as.items():
            if not isinstance(other := value, tf.Variable):
                other = self.twin(name, value)
                self.fill.append(tf.assign(other, value).op)
            weight, rows = run.cnn.variables[name], tf.range(other.shape[0])
            own, others = tf.gather(weight, rows), tf.gather(other, rows)  # Copies.
            with tf.control_dependencies([own, others]):
                self.swap += [tf.scatter_update(weight, rows, others).op, tf.assign(other, own).op]

    @staticmethod
    def twin(name: str, value: tf.Tensor) -> tf.Variable:
        zeros = tf.zeros_initializer()
        return tf.get_variable(f"{name}/live", value.shape, initializer=zeros, trainable=False)

    def after_create_session(self, run: Run) -> None:
        if run.step:  # It was restored as it was saved.
            self.after_save(run)

    def before_save(self, run: Run) -> None:
        run.session.run(self.fill)
        run.session.run(self.swap)

    def after_save(self, run: Run) -> None:
        run.session.run(self.swap)
