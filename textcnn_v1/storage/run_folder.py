"""Our run folder. docs/run-folder.md describes the format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from textcnn_v1.config import Config
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import PARTIAL, check_readable, exists, read_json, write_json
from textcnn_v1.history import History
from textcnn_v1.limits import check_limits
from textcnn_v1.storage.checkpoints import read_checkpoint, write_state_file
from textcnn_v1.storage.stored import StoredModel

FORMAT = 2
_FORMAT_KEY = "textcnn_v1_format"
_LOCK = ".lock"
_CHECKPOINT_FILE = re.compile(r"model-(\d+)\.(?:index|meta|data-\d+-of-\d+)")


@dataclass(frozen=True)
class Description:
    """What run.json says."""

    config: Config
    labels: tuple[str, ...]
    data_sha256: str
    init_from: str | None


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoints = path / "checkpoints"
        self.summaries = path / "summaries"
        self.curves = path / "curves.png"

    def exists(self) -> bool:
        marker = self.path / "run.json"
        check_readable(marker)
        return marker.is_file() and _FORMAT_KEY.encode() in marker.read_bytes()

    def prefix(self, step: int) -> Path:
        return self.checkpoints / f"model-{step}"

    # Reading

    def description(self) -> Description:
        with self._parsing("run.json") as value:
            if value[_FORMAT_KEY] > FORMAT:
                raise TextCNNError(f"{self.path} was saved by a newer textcnn_v1. Upgrade.")
            config = Config(**value["config"])
            return Description(
                config, tuple(value["labels"]), value["data_sha256"], value["init_from"]
            )

    def vocabulary(self) -> Vocabulary:
        with self._parsing("vocabulary.json") as value:
            return Vocabulary(**value)

    def history(self) -> History:
        if not exists(self.path / "metrics.json"):
            return History()
        with self._parsing("metrics.json") as value:
            return History.from_json(value)

    def load(self, step: int | None = None) -> StoredModel:
        """The best checkpoint, unless a step is given."""
        description, history = self.description(), self.history()
        config = description.config
        check_limits(config)
        if not (step := step or history.best_step):
            raise TextCNNError(f"{self.path} has no checkpoint yet, or has lost its metrics.json.")
        vocabulary = self.vocabulary()
        sizes = (len(vocabulary), vocabulary.length, len(description.labels))
        if sizes != (config.vocab_size, config.sequence_length, config.num_classes):
            raise TextCNNError(f"{self.path}: the vocabulary or the labels do not fit the model.")
        threshold = next((e.threshold for e in history.evaluations if e.step == step), 0.5)
        prefix = self.prefix(step)
        weights = read_checkpoint(prefix)
        return StoredModel(config, weights, vocabulary, description.labels, step, threshold, prefix)

    @contextmanager
    def _parsing(self, name: str) -> Iterator[Any]:
        try:
            yield read_json(self.path / name)
        except (KeyError, TypeError) as error:
            raise TextCNNError(f"{self.path / name} is damaged: {error}.") from None

    # Writing

    def check_free(self) -> None:
        """Refuse unless the folder is absent, empty, or a run of ours that never saved."""
        if self.exists():
            if self.history().step or any(self._checkpoint_files()):
                raise TextCNNError(
                    f"{self.path} already holds a run. Pass --resume, or another --out."
                )
        elif self.path.exists() and not (self.path.is_dir() and self._is_empty()):
            raise TextCNNError(f"{self.path} exists and is not a run. Pass another --out.")

    def _is_empty(self) -> bool:
        return all(p.name in (_LOCK, f".run.json{PARTIAL}") for p in self.path.iterdir())

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One trainer at a time. The system drops the lock when its process dies."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(self.path / _LOCK, timeout=0):
                yield
        except Timeout:
            raise TextCNNError(f"Another trainer is using {self.path}.") from None

    def describe(self, description: Description, vocabulary: Vocabulary) -> None:
        write_json(self.path / "run.json", {_FORMAT_KEY: FORMAT, **asdict(description)})
        write_json(self.path / "vocabulary.json", vocabulary.as_dict())

    def commit(self, history: History, keep: int) -> None:
        """Adopt the checkpoint just saved; then drop all but the best and the newest `keep`."""
        write_json(self.path / "metrics.json", {"best_step": history.best_step, **asdict(history)})
        files = list(self._checkpoint_files())
        steps = sorted({step for step, _ in files if step <= history.step})
        kept = sorted({history.best_step, *steps[-keep:]})
        names = [self.prefix(step).name for step in kept]
        write_state_file(self.checkpoints, self.prefix(history.best_step).name, names)
        for step, path in sorted(files, key=lambda file: file[1].suffix != ".index"):
            if step not in kept:
                path.unlink()

    def _checkpoint_files(self) -> Iterator[tuple[int, Path]]:
        for path in self.checkpoints.glob("model-*"):
            if match := _CHECKPOINT_FILE.fullmatch(path.name):
                yield int(match[1]), path


def find_run(path: Path) -> tuple[RunFolder, int | None] | None:
    """The run of ours that `path` is, or is the checkpoints folder or a checkpoint of."""
    if (run := RunFolder(path)).exists():
        return run, None
    path = path.resolve()
    if path.name == "checkpoints" and (run := RunFolder(path.parent)).exists():
        return run, None
    match = _CHECKPOINT_FILE.fullmatch(path.name) or re.fullmatch(r"model-(\d+)", path.name)
    if match and (run := RunFolder(path.parent.parent)).exists():
        return run, int(match[1])
    return None
