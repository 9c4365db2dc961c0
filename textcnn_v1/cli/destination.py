"""The one way in which a command writes a file that the user names: guarded, and atomic."""

import argparse
import os
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import exists, is_dir, is_file, replacing

# The arguments, of any command, that name what it reads.
_INPUTS = ("data", "file", "dev", "labels_from", "vocab", "labels", "vectors")
_RUNS = ("run", "init_from")
_RUN_SIGNS = (
    "run.json", "bundle.json", "assets/bundle.json", "saved_model.pb", "checkpoint", "checkpoints",
    "*.index", "*.meta",
)  # fmt: skip
# Legacy runs name their files freely, so in a run only what looks like a result may be replaced.
_RESULT = re.compile(
    r"(?i)(?!curves\.png|.*vocab|(labels?|words?|classes|categories)(_set|s)?\.)"
    r".*\.([ct]sv|jsonl|ndjson|xlsx|parquet|html?|png|svgz?|pdf|e?ps|jpe?g|tiff?|webp|gif)"
)


class Destination:
    """Make it before the slow work, so that a wrong path is refused at once."""

    def __init__(self, path: Path, args: argparse.Namespace) -> None:
        self.path, self._target = path, Path(os.path.realpath(path))
        above = next(folder for folder in (self._target, *self._target.parents) if exists(folder))
        if above == self._target:
            self._refuse_to_replace(args)
        elif not is_dir(above):
            raise TextCNNError(f"Cannot write {path}: {above} is not a folder.")

    def writing(self) -> AbstractContextManager[Path]:
        """A path to write to, which becomes the destination if the block ends well."""
        return replacing(self._target)

    def write_bytes(self, content: bytes) -> None:
        with self.writing() as partial:
            partial.write_bytes(content)

    def _refuse_to_replace(self, args: argparse.Namespace) -> None:
        inputs: list[Path | int] = [f for path in _named(args, _INPUTS) for f in _files(path)]
        if getattr(args, "file", "") in (None, "-") and not args.text:
            inputs.append(0)  # Standard input.
        runs = list(_named(args, _RUNS))  # Each may be a run, its checkpoints, or one prefix.
        runs += [above for run in runs for above in run.resolve().parents[:2] if _is_run(above)]
        owned = [file for run in runs for file in _files(run) if not _RESULT.fullmatch(file.name)]
        owned += [
            path
            for path in (self._target, Path(os.path.abspath(self.path)))
            if not _RESULT.fullmatch(path.name) and any(map(_is_run, path.parents[:3]))
        ]
        if not is_file(self._target):
            cause = "it is a folder" if is_dir(self._target) else "it is not an ordinary file"
        elif any(map(self._is, inputs)):
            cause = "that would replace an input"
        elif any(map(self._is, owned)):
            cause = "that would replace a file of a run"
        else:
            return
        raise TextCNNError(f"Cannot write {self.path}: {cause}. Name another file.")

    def _is(self, other: Path | int) -> bool:
        with suppress(OSError):
            return os.path.samefile(other, self._target)
        return False


def _named(args: argparse.Namespace, names: tuple[str, ...]) -> Iterator[Path]:
    for value in filter(None, (getattr(args, name, None) for name in names)):
        yield from map(Path, value if isinstance(value, list) else [value])


def _files(path: Path) -> Iterator[Path]:
    yield path
    for folder, _, names in path.walk():
        for entry in map(folder.joinpath, names):  # A link to a folder is listed here too.
            yield from [entry, *entry.glob("*")] if entry.is_dir() else [entry]


def _is_run(folder: Path) -> bool:
    return any(any(folder.glob(sign)) for sign in _RUN_SIGNS)
