"""Our run folder. docs/run-folder.md describes the format."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from textcnn_v1 import bundle
from textcnn_v1.arrays import read_arrays, write_arrays
from textcnn_v1.bundle import FORMAT, FORMAT_KEY, Bundle
from textcnn_v1.config import Config
from textcnn_v1.data.examples import Columns
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import (
    PARTIAL,
    checked,
    exists,
    is_dir,
    is_file,
    publish,
    read_json,
    write_json,
    write_whole,
)
from textcnn_v1.metrics import History
from textcnn_v1.runs import checkpoints, migration

_LOCK = ".lock"
_CHECKPOINT_FILE = re.compile(r"model-(\d+)\.(?:index|meta|data-\d+-of-\d+)")
_MARKS = {  # Any one shows that a folder is ours, however damaged the others are.
    "run.json": FORMAT_KEY,
    "bundle.json": FORMAT_KEY,
    "metrics.json": '"dev_score"',
    "vocabulary.json": '"pad_front"',
}


def is_ours(folder: Path) -> bool:
    """Whether it is a run of ours, or holds an export's files."""
    files = ((folder / name, mark.encode()) for name, mark in _MARKS.items())
    return any(is_file(file) and mark in file.read_bytes() for file, mark in files)


@dataclass(frozen=True)
class Description:
    """What run.json says."""

    config: Config
    labels: tuple[str, ...]
    data_sha256: str
    init_from: str | None
    dev_rows: list[int] | None = None
    columns: Columns = field(default_factory=Columns)
    # From the migration.
    old_model: Bundle | None = None
    resumes: bool = True


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoints = path / "checkpoints"
        self.staging = self.checkpoints / PARTIAL  # Where Saver writes.

    def exists(self) -> bool:
        logged = is_dir(self.path / "summaries") and not exists(self.path / "labels.txt")
        stated = exists(self.path / "run.json") or exists(self.path / "metrics.json")
        return (stated or logged) and is_ours(self.path)

    def prefix(self, step: int) -> Path:
        return self.checkpoints / f"model-{step}"

    # Reading

    def description(self) -> Description:
        stated = bundle.read_versioned(path := self.path / "run.json")
        if stated[FORMAT_KEY] < FORMAT:
            stated = migration.old_run(stated, path)
        return checked(stated, Description, path)

    def history(self) -> History:
        if not exists(path := self.path / "metrics.json") and not self._has_saved():
            return History(0, 0.0, [])
        return read_json(path, History)

    def load(self, prefix: Path | None = None) -> Bundle:
        """At the best checkpoint, or the given one. A trainer may be at work meanwhile."""
        while True:
            history = self.history()
            try:
                return self._load(history, prefix)
            except TextCNNError, FileNotFoundError:
                if self.history() == history:  # Or else a newer checkpoint has taken its place.
                    raise

    def _load(self, history: History, prefix: Path | None) -> Bundle:
        description, best = self.description(), self.prefix(history.best_step)
        if not history.step:
            raise TextCNNError(f"{self.path} has no checkpoint yet.")
        model = description.old_model or bundle.read_bundle(self.path)
        if exists(texts := self.path / "texts.npz"):
            model = replace(model, trained_on=read_arrays(texts).get("train", model.trained_on))
        if model.labels != description.labels:
            raise TextCNNError(
                f"{self.path} is damaged: run.json and bundle.json differ in labels."
            )
        if not prefix and model.step == history.best_step and not checkpoints.fingerprint(best):
            return replace(model, prefix=best)  # The bundle needs no checkpoint.
        model = checkpoints.at_checkpoint(model, prefix or best)
        scored = history.at(model.step or 0) or history.best
        return replace(model, threshold=scored.threshold if scored else 0.5).require_whole(
            self.path
        )

    # Writing

    def check_free(self) -> None:
        """Refuse unless the folder is absent, empty, or a run of ours that never saved."""
        if self.exists():
            if self._has_saved() or self.history().step:
                raise TextCNNError(
                    f"{self.path} already holds a run. Pass `resume`, or another `out`."
                )
        elif self.path.exists() and not (self.path.is_dir() and self._is_empty()):
            raise TextCNNError(f"{self.path} exists and is not a run. Pass another `out`.")

    def _is_empty(self) -> bool:
        return all(p.name in (_LOCK, f".run.json{PARTIAL}") for p in self.path.iterdir())

    def _has_saved(self) -> bool:
        return any(self._checkpoint_files()) or any(self.path.glob("weights-*.npz"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One trainer at a time. The system drops the lock when its process dies."""
        from filelock import FileLock, Timeout

        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / _LOCK, timeout=0):
                yield
        except Timeout:
            raise TextCNNError(f"Another trainer is using {self.path}.") from None

    def begin(self, description: Description, history: History, best: Bundle) -> None:
        """Take the folder for training. A run of an older format becomes one of today's."""
        for step, path in list(self._checkpoint_files()):
            if step > history.step and not exists(self._claim(step)):
                raise TextCNNError(
                    f"metrics.json ends at step {history.step:,} and does not account for {path}. "
                    "Restore the newer metrics.json, or move that checkpoint away."
                )
        self._delete({step for step, _ in self._checkpoint_files() if step > history.step})
        if history.step:
            bundle.write_bundle(best, self.path)
        stated = {k: v for k, v in asdict(description).items() if k not in ("old_model", "resumes")}
        write_json(self.path / "run.json", {FORMAT_KEY: FORMAT, **stated})
        self._write_history(history)
        write_arrays(self.path / "texts.npz", {"train": best.trained_on})
        shutil.rmtree(self.staging, ignore_errors=True)
        self.staging.mkdir(parents=True)

    def commit(self, history: History, best: Bundle, keep: int) -> Bundle:
        """Adopt the checkpoint just staged; then drop all but the best and the newest `keep`."""
        assert best.graph is not None
        prefix = self.prefix(history.step)
        self._claim(history.step).touch()
        write_whole(Path(f"{prefix}.meta"), best.graph.meta)
        for suffix in (checkpoints.DATA, ".index"):  # A checkpoint exists once its index does.
            publish(self.staging / f"{prefix.name}{suffix}", Path(f"{prefix}{suffix}"))
        if history.best_step == history.step:
            crc = checkpoints.fingerprint(prefix)
            whole, best = not best.prefix, replace(best, prefix=prefix, checkpoint_crc=crc)
            bundle.write_bundle(best, self.path, whole)
        if history.refitted:
            write_arrays(self.path / "texts.npz", {"train": best.trained_on})
        self._write_history(history)
        self._claim(history.step).unlink()

        accounted = {*history.other_saves, *(e.step for e in history.evaluations)}
        steps = sorted({step for step, _ in self._checkpoint_files()} & accounted)
        kept = sorted({history.best_step, *steps[-keep:]})
        names = [self.prefix(step).name for step in kept]
        checkpoints.write_state_file(self.checkpoints, self.prefix(history.best_step).name, names)
        self._delete(set(steps) - set(kept))
        for step in accounted - {history.best_step} if best.step == history.step else ():
            bundle.weights_file(self.path, step).unlink(missing_ok=True)
        return best

    def _claim(self, step: int) -> Path:
        """While this file exists, the step's checkpoint is ours though metrics.json lacks it."""
        return self.staging / f"{step}.claim"

    def _write_history(self, history: History) -> None:
        write_json(self.path / "metrics.json", {"best_step": history.best_step, **asdict(history)})

    def _delete(self, steps: set[int]) -> None:
        for step, path in sorted(self._checkpoint_files(), key=lambda f: f[1].suffix != ".index"):
            if step in steps:
                path.unlink()

    def _checkpoint_files(self) -> Iterator[tuple[int, Path]]:
        for path in self.checkpoints.iterdir() if is_dir(self.checkpoints) else ():
            if match := _CHECKPOINT_FILE.fullmatch(path.name):
                yield int(match[1]), path
