"""What TensorBoard shows."""

from pathlib import Path

import tensorflow.compat.v1 as tf

from textcnn_v1.hooks import Hook, Run


class Summaries(Hook):
    order = 400

    def __init__(self, folder: Path, meta: bytes, histograms: bool) -> None:
        self.folder, self.meta, self.histograms = folder, meta, histograms
        self.writers: list[tf.summary.FileWriter] = []
        self.pending: list[tuple[bytes, int]] = []

    def begin(self, run: Run) -> None:
        for name, gradient in run.gradients.items() if self.histograms else ():
            values = gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient
            tf.summary.histogram(f"{name}/grad/hist", values)
            tf.summary.scalar(f"{name}/grad/sparsity", tf.nn.zero_fraction(values))
        self.writers = [tf.summary.FileWriter(str(self.folder / part)) for part in ("train", "dev")]
        graph = tf.MetaGraphDef.FromString(self.meta).graph_def.SerializeToString()
        self.writers[0].add_event(tf.Event(graph_def=graph))

    def after_step(self, run: Run) -> None:
        # Held until the checkpoint, so that the steps which a resume repeats appear once.
        self.pending.append((run.summary, run.step))

    def after_save(self, run: Run) -> None:
        train, dev = self.writers
        for summary, step in self.pending:
            train.add_summary(summary, step)
        self.pending.clear()
        if last := run.history.at(run.step):
            scalars = {"loss": last.dev_loss, "accuracy": last.dev_accuracy}
            values = [tf.Summary.Value(tag=tag, simple_value=x) for tag, x in scalars.items()]
            dev.add_summary(tf.Summary(value=values), run.step)
        train.flush()
        dev.flush()

    def close(self) -> None:
        for writer in self.writers:
            writer.close()
