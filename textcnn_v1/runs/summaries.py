"""What TensorBoard shows: the curves, the graph, and the embedding with its words."""

import re
from pathlib import Path

import tensorflow.compat.v1 as tf

from textcnn_v1.files import write_whole
from textcnn_v1.graph.pruning import VARIABLE_OPS, read_meta
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.runs.checkpoints import write_state_file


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
        self.writers[0].add_event(tf.Event(graph_def=tidy_graph(self.meta).SerializeToString()))

        # The projector takes a line for each row, and would skip a blank one or split at a tab.
        words = run.data.vocabulary.words
        lines = (f"{w if w.strip() and w.isprintable() else ascii(w)}\n" for w in words)
        write_whole(self.folder / "train/words.tsv", "".join(lines).encode())
        config = f'embeddings {{ tensor_name: "{run.cnn.W.op.name}" metadata_path: "words.tsv" }}\n'
        write_whole(self.folder / "train/projector_config.pbtxt", config.encode())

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
        # The projector finds the embedding through a state file beside its config.
        best = f"../../checkpoints/model-{run.history.best_step}"
        write_state_file(self.folder / "train", best, [best])

    def close(self) -> None:
        for writer in self.writers:
            writer.close()


def tidy_graph(meta: bytes) -> tf.GraphDef:
    """The saved graph as the blog draws it: a box for each layer, and no saver or initializers.

    Checkpoints and old scripts depend on the saved names, so only this copy can change them.
    """
    nodes = read_meta(meta)
    kept = [node for node in nodes if _scope(node.name) in ("output", "loss")]
    seen = {node.name for node in kept}
    for node in kept:  # It grows as we go.
        sources = {source.name: source for source in map(nodes.source, node.input)}
        kept += [source for name, source in sources.items() if name not in seen]
        seen.update(sources)

    boxes = dict.fromkeys(("concat", "Reshape", "features"), "features/")
    for node in kept:
        if node.op in VARIABLE_OPS and "/" not in node.name:  # It joins its first reader.
            readers = (_scope(n.name) for n in nodes.after(node) if n.name in seen)
            boxes[node.name] = next(f"{scope}/" for scope in readers if scope != node.name)

    def moved(tensor: str) -> str:
        name = boxes.get(_scope(tensor), "") + tensor.lstrip("^")
        # TensorBoard would cut the width off the end of a longer name.
        name = re.sub("^(conv-maxpool|convolution-pooling)-", "conv-pool-", name)
        return "^" * tensor.startswith("^") + name

    for node in kept:
        node.name, node.input[:] = moved(node.name), [moved(tensor) for tensor in node.input]
        node.attr.pop("_class", None)  # It places the node beside another, by the old name.
    return tf.GraphDef(node=kept, library=nodes.graph_def.library)


def _scope(tensor: str) -> str:
    return tensor.lstrip("^").partition("/")[0].partition(":")[0]
