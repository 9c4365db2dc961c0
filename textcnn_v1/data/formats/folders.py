"""Labels that are the names of files and folders."""

import re
from collections.abc import Sequence
from pathlib import Path

from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import unreadable

# What systems, editors and authors leave beside the data.
_NOT_DATA = re.compile(
    r"\..*|~\$.*|.*~|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|Icon\r"
    r"|(?i:readme(\..*)?)|LICEN[CS]E(\..*)?"
)


def contents(folder: Path) -> tuple[list[Path], list[Path]]:
    """A folder's files and its subfolders, each sorted by name."""
    try:
        paths = sorted(path for path in folder.iterdir() if not _NOT_DATA.fullmatch(path.name))
    except OSError as error:
        raise unreadable(folder, error) from error
    return [path for path in paths if not path.is_dir()], [path for path in paths if path.is_dir()]


def documents(folder: Path) -> list[Path]:
    """In a folder of one folder per label, the files of all labels. Otherwise none."""
    loose, label_folders = contents(folder)
    if loose and len(label_folders) == 1:
        raise TextCNNError(
            f"{folder} holds both files and the folder {label_folders[0].name}. "
            "Name the files to read, or keep one folder per label in it."
        )
    found = []
    for label_folder in label_folders:
        files, deeper = contents(label_folder)
        if deeper:
            raise TextCNNError(
                f"{label_folder} holds the folder {deeper[0].name}, where texts were expected. "
                "Give the folder whose own subfolders are the labels."
            )
        if not files:
            raise TextCNNError(f"{label_folder}: there are no examples. Add some, or remove it.")
        found += files
    return found


def labels_of_files(paths: Sequence[Path]) -> list[str]:
    """`good.txt` is `good`, but beside `reviews.neg`, `reviews.pos` is `pos`."""
    names = [Path(path.stem if path.suffix.lower() == ".txt" else path.name) for path in paths]
    stems_clash = len({name.stem for name in names}) < len(set(names))
    if stems_clash and all(name.suffix for name in names):
        return [name.suffix[1:] for name in names]
    return [path.stem for path in paths]
