"""Training progress on standard error: a bar in a terminal, plain lines in a log."""

from tqdm import tqdm

from textcnn_v1.cli.output import note
from textcnn_v1.hooks import Hook, Run

_BAR = "{percentage:3.0f}%|{bar}| step {n_fmt}/{total_fmt}, {remaining} left{postfix}"


class Progress(Hook):
    bar = tqdm(disable=True)

    def after_create_session(self, run: Run) -> None:  # So that earlier notes stand above the bar.
        self.bar = tqdm(initial=run.step, bar_format=_BAR, leave=False, disable=None, total=1)

    def after_step(self, run: Run) -> None:
        self.bar.total = run.expected_end
        self.bar.set_postfix_str(f"loss {run.loss:.3f}, accuracy {run.accuracy:.0%}", False)
        self.bar.update()

    def after_save(self, run: Run) -> None:
        if e := run.history.at(run.step):
            self.bar.clear()
            note(
                f"step {e.step:>6,}  train loss {e.train_loss:.3f}, "
                f"accuracy {e.train_accuracy:6.1%}  "
                f"dev loss {e.dev_loss:.3f}, accuracy {e.dev_accuracy:6.1%}"
            )

    def close(self) -> None:
        self.bar.close()
