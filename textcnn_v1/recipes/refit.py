"""Training on the dev part too, once it has told us when to stop: it is a tenth of the data.

From then on nothing is scored, and the last step is the model. A dev part that the user brought
is never trained on. Nor is a multi-label one: the threshold has to be chosen for the very weights.
"""

from dataclasses import dataclass

import numpy as np

from textcnn_v1.hooks import Hook, Run


@dataclass
class Refit(Hook):
    refit: float = 0.0  # The steps that follow early stopping, as a share of those before.
    order = 1  # The first to see a batch, and the last to see a save.

    def after_create_session(self, run: Run) -> None:
        self.after_save(run)

    def after_save(self, run: Run) -> None:
        if run.stalled and run.data.dev_rows and not run.data.config.multi_label:
            end = round(run.history.evaluations[-1].step * (1 + self.refit))
            most = run.data.config.epochs * run.steps_per_epoch
            run.last_step = run.expected_end = min(end, most)

    def before_step(self, run: Run, feed_dict: dict) -> None:
        run.history.refitted |= run.stalled
        if run.history.refitted:
            dev, ids, random = run.data.dev, feed_dict[run.cnn.input_x], run.random(6)
            swapped = random.random(len(ids)) < len(dev) / (len(dev) + len(run.data.train))
            rows = random.integers(len(dev), size=np.count_nonzero(swapped))
            ids[swapped], feed_dict[run.cnn.input_y][swapped] = dev.ids[rows], dev.targets[rows]
