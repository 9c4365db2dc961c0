"""Writes that a crash or a full disk cannot leave half done."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from textcnn_v1.errors import TextCNNError
from textcnn_v1.paths import unreadable

PARTIAL = ".partial"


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


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise unreadable(path, error) from None
    except ValueError as error:
        raise TextCNNError(f"{path} is damaged: {error}.") from None
