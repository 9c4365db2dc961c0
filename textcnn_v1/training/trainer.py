"""The training graph and its session."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1 import metrics
from textcnn_v1.data.prepare import Prepared
from textcnn_v1.data.spelling import spell
from textcnn_v1.graph.decay import ANCHOR, build_decay
from textcnn_v1.graph.finishing import build_finishing
from textcnn_v1.graph.onednn import PlainProductsGraph
from textcnn_v1.graph.optimizer import build_update
from textcnn_v1.graph.sessions import assign, batch_slices, build, new_graph, new_session
from textcnn_v1.graph.sharing import PIECES, with_spelling
from textcnn_v1.model import embed
from textcnn_v1.names import NAMES

CALIBRATION_TEXTS = 1024
SHORTEST_EPOCH = 50  # Steps. In less, the embedding would decay faster than it can learn.


class StepResult(NamedTuple):
    loss: float
    accuracy: float
    summary: bytes


class Trainer:
    def __init__(
        self, data: Prepared, engine: str = "fast", histograms: bool = False, threads: int = 0
    ) -> None:
        self.data, self.config = data, data.config
        self.epoch = max(len(data.train) // self.config.batch_size, SHORTEST_EPOCH)
        spelling = None
        if self.config.share_spelling:
            spelling = spell(data.vocabulary.words, self.config.own_words)
        # init_scope hides the graph from a caller's GradientTape, which expects real MatMuls.
        with new_graph(PlainProductsGraph).as_default() as graph, tf.init_scope():
            step = tf.get_variable(NAMES[self.config.names].step, initializer=0, trainable=False)
            self.sharing = tf.placeholder_with_default(0.0, [])
            lookup = with_spelling(spelling, self.sharing) if spelling else embed
            self.net = net = build(engine, lookup, config=self.config, global_step=step)
            self.update = build_update(net)
            self.elapsed = tf.placeholder(tf.float32, [], "elapsed")
            self.finishing = build_finishing(net, spelling, self.elapsed)
            upkeep = [self.finishing.average, build_decay(net, self.elapsed / self.epoch)]
            self.upkeep = [op for op in upkeep if op.control_inputs]  # Most presets have none.

            # tf.summary.scalar would say "loss_1", since the model has a scope called "loss".
            scalars = tf.stack([net.loss, net.accuracy])
            summary = tf.raw_ops.ScalarSummary(tags=["loss", "accuracy"], values=scalars)
            tf.add_to_collection(tf.GraphKeys.SUMMARIES, summary)
            for name, gradient in self.update.gradients.items() if histograms else ():
                values = gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient
                tf.summary.histogram(f"{name}/grad/hist", values)
                tf.summary.scalar(f"{name}/grad/sparsity", tf.nn.zero_fraction(values))
            self.summary = tf.summary.merge_all()

            self.variables = {variable.op.name: variable for variable in tf.global_variables()}
            self.finite = [tf.reduce_all(tf.is_finite(v)) for v in net.variables.values()]
            self.saver = tf.train.Saver()
            self.session = new_session(graph, threads)
            self.session.run(tf.global_variables_initializer())
        graph.finalize()  # A graph that grows inside the loop is the classic leak.
        self._start_embedding()

    def _start_embedding(self) -> None:
        net, vectors = self.net, self.data.vectors
        table = self.session.run(net.W)
        if vectors:
            table[vectors.ids] = vectors.values
            if ANCHOR in self.variables:
                own = np.arange(self.variables[ANCHOR].shape[0])
                self.load({ANCHOR: table[own] * np.isin(own, vectors.ids)[:, None]})
        if self.config.zero_padding:
            table[0] = 0
        self.load(
            {
                n: table
                for n in (net.names.embedding, net.names.static_embedding)
                if n in net.variables
            }
        )

    def load(self, weights: Mapping[str, np.ndarray]) -> None:
        assign(self.session, {name: self.variables[name] for name in weights}, weights)

    def start_from(self, weights: Mapping[str, np.ndarray]) -> None:
        """Another model's weights and optimiser slots, but not its step counters.

        Nor its pieces' vectors, which its embedding already has in it.
        """
        floats = [n for n, v in self.variables.items() if v.dtype.is_floating and n != PIECES]
        self.load({name: weights[name] for name in floats if name in weights})

    def resume(self, weights: Mapping[str, np.ndarray]) -> None:
        assign(self.session, self.variables, weights)
        self.session.run(self.finishing.swap)

    def step(self, number: int, ids: np.ndarray, targets: np.ndarray) -> StepResult:
        net = self.net
        feed_dict = {
            net.input_x: ids,
            net.input_y: targets,
            net.dropout_keep_prob: self.config.keep_prob,
            net.is_training: True,
            self.sharing: 1,
        }
        fetches = [self.update.op, net.loss, net.accuracy, self.summary]
        _, loss, accuracy, summary = self.session.run(fetches, feed_dict)
        # Work on whole tables is done ever less often, down to eight times an epoch.
        gap = min(2 ** max(number.bit_length() - 5, 0), self.epoch // 8)
        if number % gap == 0:
            for op in self.upkeep:
                self.session.run(op, {self.elapsed: gap})
        return StepResult(float(loss), float(accuracy), summary)

    @contextmanager
    def finished_model(self) -> Iterator[None]:
        """Inside, the variables are fit to use: averaged, with statistics that match them."""
        self.session.run(self.finishing.swap)
        if self.config.batch_norm:
            self._calibrate()
        yield
        self.session.run(self.finishing.swap)

    def _calibrate(self) -> None:
        """Measure the batch norm's statistics, since their moving averages lag far behind."""
        net, train = self.net, self.data.train
        rows = np.random.default_rng(0).permutation(len(train))[:CALIBRATION_TEXTS]
        batches = [train.ids[rows[part]] for part in batch_slices(len(rows), train.ids.shape[1])]
        switches = (
            op
            for op in net.is_training.consumers()
            if op.type == "Select" and "gradients" not in op.name
        )
        fetches = {op.inputs[2].op.inputs[0].op.name: op.inputs[1] for op in switches}
        moments = [self.session.run(fetches, {net.input_x: ids}) for ids in batches]
        sizes = [len(ids) for ids in batches]
        for width in self.config.filter_sizes:
            _, mean_name, variance_name = net.names.norm(width)
            means = np.array([batch[mean_name] for batch in moments])
            variances = np.array([batch[variance_name] for batch in moments])
            mean = np.average(means, 0, sizes)
            variance = np.average(variances + (means - mean) ** 2, 0, sizes)
            self.load({mean_name: mean, variance_name: variance})

    def score_dev(self) -> dict[str, float]:
        """The dev fields of an `Evaluation`."""
        net, dev = self.net, self.data.dev
        loss, right, chances = 0.0, 0.0, []
        for rows in batch_slices(*dev.ids.shape):
            ids = dev.ids[rows]
            feed_dict = {net.input_x: ids, net.input_y: dev.targets[rows], net.dropout_keep_prob: 1}
            batch = self.session.run([net.error, net.accuracy, net.probabilities], feed_dict)
            loss += float(batch[0]) * len(ids)
            right += round(float(batch[1]) * len(ids))
            if self.config.multi_label:
                chances.append(batch[2])
        accuracy = score = right / len(dev)
        threshold = 0.5
        if chances:
            every, truth = np.concatenate(chances), dev.targets[:]
            threshold, score = metrics.best_threshold(every, truth)
            accuracy = float(((every >= threshold) == truth).all(axis=1).mean())
        return {
            "dev_loss": loss / len(dev) + float(self.session.run(net.penalty)),
            "dev_accuracy": accuracy,
            "dev_score": score,
            "threshold": threshold,
        }

    def is_finite(self) -> bool:
        return all(self.session.run(self.finite))

    def weights(self) -> dict[str, np.ndarray]:
        return self.session.run({n: v for n, v in self.net.variables.items() if n != PIECES})
