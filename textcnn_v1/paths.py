"""Telling a path that is absent from one that we may not look at. pathlib says False to both."""

import os
import stat
from pathlib import Path

from textcnn_v1.errors import TextCNNError, cause_of


def exists(path: str | Path) -> bool:
    return _mode(path) != 0


def is_file(path: str | Path) -> bool:
    return stat.S_ISREG(_mode(path))


def is_dir(path: str | Path) -> bool:
    return stat.S_ISDIR(_mode(path))


def check_readable(path: Path) -> None:
    """Refuse a file that we may not open, or a folder whose entries we may not see."""
    try:
        if is_file(path):
            path.open("rb").close()
        elif is_dir(path):
            for entry in path.iterdir():
                exists(entry)
    except PermissionError as error:
        raise unreadable(path, error) from None


def unreadable(path: str | Path, error: OSError) -> TextCNNError:
    """Names the folder that bars the way, if the path itself cannot be seen."""
    if isinstance(error, PermissionError):
        path = next(filter(os.path.lexists, [Path(path), *Path(path).parents]), path)
    return TextCNNError(f"Cannot read {path}: {cause_of(error)}.")


def _mode(path: str | Path) -> int:
    try:
        return os.stat(path).st_mode
    except PermissionError as error:
        raise unreadable(path, error) from None
    except OSError, ValueError:
        return 0
