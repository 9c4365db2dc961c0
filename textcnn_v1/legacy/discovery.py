"""Finding a legacy run's files, although its state file points at another computer."""

import codecs
import logging
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import check_readable, is_dir, is_file
from textcnn_v1.runs.checkpoints import checkpoint_files

log = logging.getLogger(__name__)

DEPTH = 4  # Folders below the given one in which files are looked for.
MOST_FOLDERS = 2000

SUFFIX = re.compile(r"\.(index|meta|data-\d+-of-\d+)$")
_V1_NAME = re.compile(r"model-\d+|.*\.ckpt(-\d+)?")
_STATE = re.compile(rb'^\W*model_checkpoint_path:\s*"(.*)"', re.MULTILINE)
_MODEL_SUFFIXES = (".pb", ".pbtxt", ".h5", ".hdf5")
_SAVED_MODELS = ("saved_model.pb", "saved_model.pbtxt")
_HOLDS_MODELS = re.compile(r"checkpoint|ckpt|^(saved?_?)?models?$", re.IGNORECASE)
_HDF5 = b"\x89HDF\r\n\x1a\n"
_LFS = b"version https://git-lfs"


def find_prefix(path: Path) -> Path:
    """A checkpoint's prefix, or the file of a model in another form.

    `path` is that, a folder at or above it, or one of a checkpoint's files.
    """
    if path.name == "checkpoint" and path.is_file():
        path = path.parent
    prefix = _only_run(path) if is_dir(path) else path
    if is_model_file(prefix):
        refuse_pointer(prefix)
        return prefix
    if not is_dir(path):
        prefix = path.with_name(SUFFIX.sub("", path.name))
        if not prefix.parent.is_dir() or prefix.name not in _prefixes(prefix.parent):
            check_readable(prefix.parent)
            _refuse_keras_archives([path])
            raise TextCNNError(f"There is no run or checkpoint at {path}.")
    files = checkpoint_files(prefix)
    for file in [*files, meta_file(prefix)]:
        if is_file(file):
            refuse_pointer(file)
    names = " ".join(file.name.removeprefix(prefix.name) for file in files)
    for part in (".index", ".data-"):
        if part not in names and not prefix.is_file():
            raise TextCNNError(f"The checkpoint {prefix} is incomplete: it has no {part}* file.")
    return prefix


def is_model_file(path: Path) -> bool:
    return is_file(path) and (path.suffix.lower() in _MODEL_SUFFIXES or is_hdf5(path))


def is_hdf5(path: Path) -> bool:
    if not is_file(path):
        return False
    with open(path, "rb") as file:
        return path.suffix.lower() in (".h5", ".hdf5") or file.read(len(_HDF5)) == _HDF5


def saved_model_file(prefix: Path) -> Path | None:
    """The graph of the SavedModel that `prefix` is a part of."""
    if prefix.name in _SAVED_MODELS:
        return prefix
    folder = prefix.parent if prefix.parent.name else prefix.parent.resolve()
    files = (folder.parent / name for name in _SAVED_MODELS if folder.name == "variables")
    return next(filter(is_file, files), None)


def meta_file(prefix: Path) -> Path:
    return prefix.with_name(f"{prefix.name}.meta")


def step_of(name: str) -> int | None:
    match = re.search(r"-(\d{1,18})$", name)
    return int(match[1]) if match else None


def refuse_pointer(file: Path) -> None:
    with open(file, "rb") as stream:
        if stream.read(len(_LFS)) == _LFS:
            raise TextCNNError(f"{file} is a Git LFS pointer, not the file. Run: git lfs pull")


def nearby_files(prefix: Path, given: Path) -> Iterator[list[Path]]:
    """The run's files, nearest first, and then those just above it. Other runs are left out."""
    folder = prefix.parent.resolve()
    chain = [folder, *folder.parents]
    # A run's folder is the one that holds `checkpoints`, or `checkpoints/textcnn`.
    tops = [i + 1 for i, f in enumerate(chain[:2]) if _HOLDS_MODELS.search(f.name)]
    tops += [chain.index(given.resolve())] if given.resolve() in chain else []
    end = max(tops, default=0) + 1
    for base in chain[:end]:
        for level in _levels(base, lambda f: f not in chain and not _is_run(f)):
            yield [file for folder in level for file in _entries(folder) if file.is_file()]
    yield [file for above in chain[end:][:1] for file in _entries(above) if file.is_file()]


def _only_run(top: Path) -> Path:
    """A checkpoint outranks the other forms, which are made from one."""
    searched = []
    for level in _levels(top, lambda _: True):
        searched.append(level)
        if runs := [folder for folder in level if _prefixes(folder)]:
            return _chosen(_only(top, runs, "runs"))
    for level in searched:
        if files := [file for folder in level for file in _model_files(folder)]:
            return _only(top, files, "models")
    for level in searched:
        for folder in level:
            check_readable(folder)
            _refuse_keras_archives(_entries(folder))
    raise TextCNNError(f"There is no checkpoint in {top}.")


def _refuse_keras_archives(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.suffix.lower() == ".keras" and is_file(path):
            raise keras_3_error(path)


def keras_3_error(path: Path) -> TextCNNError:
    return TextCNNError(f"{path} is in a format of Keras 3. Only Keras 2's .h5 files are read.")


def _only(top: Path, found: list[Path], what: str) -> Path:
    if found[1:]:
        listed = ", ".join(map(str, found[:5])) + (", ..." if found[5:] else "")
        raise TextCNNError(f"{top} holds {len(found)} {what}. Name one: {listed}")
    return found[0]


def _model_files(folder: Path) -> list[Path]:
    return [f for f in _entries(folder) if f.suffix.lower() in _MODEL_SUFFIXES and f.is_file()]


def _chosen(folder: Path) -> Path:
    """The checkpoint that the state file names, wherever it says that is; else the latest."""
    names = _prefixes(folder)
    if (stated := _stated(folder)) in names:
        return folder / stated
    # Repositories often keep the .meta files of checkpoints that they left out.
    whole = [name for name in names if checkpoint_files(folder / name)] or names
    latest = max(whole, key=lambda name: step_of(name) or 0)
    if sum((step_of(name) or 0) == (step_of(latest) or 0) for name in whole) > 1:
        raise TextCNNError(f"{folder} holds several checkpoints. Name one: {', '.join(whole)}")
    if stated:
        log.warning(f"The state file names {stated}, which is missing. Using {latest}.")
    return folder / latest


def _stated(folder: Path) -> str:
    state = folder / "checkpoint"
    if not state.is_file() or not (match := _STATE.search(state.read_bytes())):
        return ""
    # Only octal escapes matter in a name; a backslash of any other kind ends a Windows folder.
    name = re.split(rb"/|\\\\|\\(?![0-3][0-7]{2})", match[1])[-1]
    return codecs.decode(name, "unicode_escape").encode("latin-1").decode(errors="replace")


def _prefixes(folder: Path) -> list[str]:
    names = [path.name for path in _entries(folder) if path.is_file()]
    found = {SUFFIX.sub("", name) for name in names if SUFFIX.search(name)}
    stated = _stated(folder)
    return sorted(found | {name for name in names if _V1_NAME.fullmatch(name) or name == stated})


def _is_run(folder: Path) -> bool:
    return bool(_prefixes(folder) or _model_files(folder)) or (folder / "checkpoints").is_dir()


def _levels(top: Path, wanted: Callable[[Path], bool]) -> Iterator[list[Path]]:
    level = [top]
    for _ in range(DEPTH + 1):
        yield level
        below = (path for folder in level for path in _entries(folder) if path.is_dir())
        level = list(islice(filter(wanted, below), MOST_FOLDERS))


def _entries(folder: Path) -> list[Path]:
    """Without hidden files and what macOS adds to archives. A barred neighbour is no fault."""
    try:
        return sorted(p for p in folder.iterdir() if not p.name.startswith((".", "__")))
    except PermissionError:
        return []
