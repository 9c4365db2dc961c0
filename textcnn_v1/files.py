"""Reads that tell an absent path from a forbidden one, and writes that are whole or absent."""

import json
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textcnn_v1.errors import TextCNNError, cause_of

PARTIAL = ".partial"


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


def publish(written: Path, target: Path) -> None:
    """Give a finished file its real name, once its bytes are on the disk."""
    with open(written, "rb+") as file:
        os.fsync(file.fileno())
    os.replace(written, target)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which becomes `path` if the block ends well."""
    partial = path.with_name(f".{path.name}{PARTIAL}")
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        yield partial
        publish(partial, path)
    except OSError as error:
        error.filename = str(path)  # The user never named the partial file.
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def write_json(path: Path, value: Any) -> None:
    text = json.dumps(value, indent=1, ensure_ascii=False) + "\n"
    # A lone surrogate has no UTF-8, but its backslash form is valid JSON.
    write_whole(path, text.encode("utf-8", "backslashreplace"))


def read_json(path: Path, kind: Any = Any) -> Any:
    try:
        value = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise TextCNNError(f"{path.parent} is damaged: it has no {path.name}.") from None
    except OSError as error:
        raise unreadable(path, error) from None
    except (ValueError, RecursionError) as error:
        raise TextCNNError(f"{path} is damaged: {error}.") from None
    return checked(value, kind, path)


def checked(value: Any, kind: Any, path: Path | str) -> Any:
    """What `path` held, as the type `kind`. Every file's types are checked here."""
    import msgspec

    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise TextCNNError(f"{path} is damaged: {str(error).replace('`', '')[:200]}.") from None
