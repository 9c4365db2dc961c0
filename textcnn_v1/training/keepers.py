"""Where the loop's results go: into memory, or into a run folder."""

import numpy as np

from textcnn_v1.graph.meta import meta_graph
from textcnn_v1.hooks import Hook, Run
from textcnn_v1.storage.checkpoints import publish_checkpoint
from textcnn_v1.storage.run_folder import RunFolder


class BestWeights(Hook):
    order = 500

    def after_save(self, run: Run) -> None:
        if run.history.best_step == run.step:
            own = {n: v for n, v in run.cnn.variables.items() if n != "embedding/pieces"}
            self.weights: dict[str, np.ndarray] = run.session.run(own)


class Checkpoints(Hook):
    order = 500

    def __init__(self, folder: RunFolder, keep: int) -> None:
        self.folder, self.keep = folder, keep

    def begin(self, run: Run) -> None:
        self.meta = meta_graph(run.data.config)

    def after_save(self, run: Run) -> None:
        publish_checkpoint(self.meta, self.folder.prefix(run.step))
        self.folder.commit(run.history, self.keep)
