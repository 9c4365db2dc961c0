"""What the names of files and folders say: which part of the data, and which label."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from textcnn_v1.data.formats.lines import PACKERS
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import is_dir, unreadable

# What systems, editors and authors leave beside the data.
_NOT_DATA = re.compile(
    r"\..*|~\$.*|.*~|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|Icon\r"
    r"|(?i:readme(\..*)?)|LICEN[CS]E(\..*)?"
)
_PART = re.compile(
    r"(?i)([-_. ])?(?<![a-z])(?:(?P<train>train(?:ing)?)|(?P<test>test(?:ing)?)"
    r"|(?P<dev>dev|val(?:id|idation)?))(?:set|data)?(?![a-z])(?(1)|[-_ ]?)"
)


class Source(NamedTuple):
    path: Path
    part: str
    documents: Sequence[Path] = ()  # In a folder of one folder per label: one text each.


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in PACKERS else path


def find_sources(paths: Sequence[Path], part: str = "train") -> Iterator[Source]:
    """The files, and the folders of one folder per label, among and below `paths`."""
    for path, own in zip(paths, _parts(paths), strict=True):
        files, folders = _contents(path) if is_dir(path) else ([], [])
        parts = [p for p, found in zip(folders, _parts(folders), strict=True) if found]
        if not is_dir(path):
            yield Source(path, own or part)
        elif parts and parts != folders:
            raise TextCNNError(f"{parts[0]} is named as a part, but lies among labels. Rename it.")
        elif parts:
            yield from find_sources(parts + [file for file in files if _PART.search(file.name)])
        elif len(folders) > bool(files):
            yield Source(path, own or part, [file for f in folders for file in _documents(f)])
        elif folders or not files:
            found = f"both files and the folder {folders[0].name}" if folders else "no files"
            raise TextCNNError(f"{path} holds {found}. Name the files to read.")
        else:
            yield from find_sources(files, own or part)


def labels_of_files(found: Sequence[Source]) -> list[str]:
    """`good.txt` and `train_good.txt` are `good`, but beside `a.neg`, `a.pos` is `pos`."""
    files = [unpacked(source.path).name for source in found]
    if len({source.part for source in found}) > 1 or all(map(_PART.search, files)):
        files = [_PART.sub("", file) for file in files]
    names = [Path(re.sub(r"(?i)\.txt$", "", file)) for file in files]
    if len({name.stem for name in names}) < len(set(names)) and all(n.suffix for n in names):
        return [name.suffix[1:] for name in names]
    return [Path(file).stem.lstrip(".") * (file.lower() != ".txt") for file in files]


def _parts(paths: Sequence[Path]) -> list[str | None]:
    """Only what tells the paths apart counts. Unpaired, `valid` or `unit_test/` is a label."""
    above = os.path.commonpath([os.path.abspath(path.parent) for path in paths] or ["."])
    found = [[None, *_PART.finditer(os.path.relpath(path, above))][-1] for path in paths]
    kinds = {match.lastgroup for match in found if match}

    def part(path: Path, match: re.Match[str]) -> str | None:
        sure = match[str(match.lastgroup)].lower() == match.lastgroup
        sure = sure and (match[0] == match.string or not is_dir(path))
        return match.lastgroup if sure or kinds > {"train"} else None

    return [match and part(path, match) for path, match in zip(paths, found, strict=True)]


def _contents(folder: Path) -> tuple[list[Path], list[Path]]:
    try:
        paths = sorted(path for path in folder.iterdir() if not _NOT_DATA.fullmatch(path.name))
    except OSError as error:
        raise unreadable(folder, error) from error
    return [path for path in paths if not path.is_dir()], [path for path in paths if path.is_dir()]


def _documents(folder: Path) -> list[Path]:
    files, deeper = _contents(folder)
    tables = [f for f in files if re.search(r"(?i)\.([ct]sv|jsonl|xlsx|parquet)\b", f.name)]
    if deeper or tables or not files:
        raise TextCNNError(
            f"{folder} holds {[*deeper, *tables, 'nothing'][0]}, where a file for each text was "
            "expected. Name the files to read, or give the folder whose subfolders are the labels."
        )
    return files
