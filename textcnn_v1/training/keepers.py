"""Where the loop's results go: into memory, or into a run folder."""

from typing import Protocol

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.graph.meta import meta_graph
from textcnn_v1.storage.checkpoints import save_checkpoint
from textcnn_v1.storage.history import History
from textcnn_v1.storage.run_folder import RunFolder
from textcnn_v1.storage.stored import StoredModel
from textcnn_v1.training.trainer import Trainer


class Keeper(Protocol):
    def summary(self, step: int, summary: bytes) -> None: ...

    def checkpoint(self, history: History) -> None: ...


class MemoryKeeper:
    """Holds on to the best weights."""

    def __init__(self, trainer: Trainer) -> None:
        self.trainer = trainer
        self.weights: dict[str, np.ndarray] = {}

    def summary(self, step: int, summary: bytes) -> None:
        pass

    def checkpoint(self, history: History) -> None:
        if history.best_step == history.step:
            self.weights = self.trainer.weights()

    def model(self, history: History) -> StoredModel:
        data, best = self.trainer.data, history.best
        assert best is not None
        return StoredModel(
            data.config, self.weights, data.vocabulary, data.labels, best.step, best.threshold
        )


class FolderKeeper:
    """Writes checkpoints and TensorBoard summaries."""

    def __init__(self, trainer: Trainer, run: RunFolder, keep: int) -> None:
        self.trainer, self.run, self.keep = trainer, run, keep
        self.meta = meta_graph(trainer.config)
        self.pending: list[tuple[int, bytes]] = []
        with trainer.session.graph.as_default():
            self.train_writer = tf.summary.FileWriter(str(run.summaries / "train"))
            self.dev_writer = tf.summary.FileWriter(str(run.summaries / "dev"))
        graph = tf.MetaGraphDef.FromString(self.meta).graph_def.SerializeToString()
        self.train_writer.add_event(tf.Event(graph_def=graph))

    def summary(self, step: int, summary: bytes) -> None:
        # Held until the checkpoint, so that the steps which a resume repeats appear once.
        self.pending.append((step, summary))

    def checkpoint(self, history: History) -> None:
        session, saver = self.trainer.session, self.trainer.saver
        save_checkpoint(session, saver, self.meta, self.run.prefix(history.step))
        self.run.commit(history, self.keep)
        for step, summary in self.pending:
            self.train_writer.add_summary(summary, step)
        self.pending.clear()
        if history.evaluations and (last := history.evaluations[-1]).step == history.step:
            scalars = {"loss": last.dev_loss, "accuracy": last.dev_accuracy}
            values = [tf.Summary.Value(tag=tag, simple_value=x) for tag, x in scalars.items()]
            self.dev_writer.add_summary(tf.Summary(value=values), last.step)
        self.train_writer.flush()
        self.dev_writer.flush()

    def close(self) -> None:
        self.train_writer.close()
        self.dev_writer.close()
