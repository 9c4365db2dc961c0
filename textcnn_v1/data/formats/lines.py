"""From a file's bytes to its lines of text."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import unreadable

# `surrogateescape` turns each undecodable byte into one of these, so that its line can be named.
_UNDECODED = re.compile("[\udc80-\udcff]")
_ADVICE = (
    "Save it as UTF-8, or name its encoding with --encoding "
    "(files from Windows are often cp1252 or utf-16)."
)


def name_of(path: Path | None) -> str:
    return "standard input" if path is None else str(path)


def read_lines(path: Path | None, encoding: str | None = None) -> Iterator[str]:
    """Lines of a file, or of standard input for None. LF, CRLF and CR all come out as LF."""
    name, encoding = name_of(path), encoding or "UTF-8"
    try:
        with _open(path, encoding) as file:
            for number, line in enumerate(file, 1):
                if number == 1 and "\0" in line:
                    raise TextCNNError(
                        f"{name} is not {encoding} text. Save a spreadsheet as CSV UTF-8, unpack "
                        "an archive, and for UTF-16 pass --encoding utf-16."
                    )
                if not line.isascii():
                    if _UNDECODED.search(line):
                        raise TextCNNError(f"{name}: line {number} is not {encoding}. {_ADVICE}")
                    line = line.lstrip("\ufeff")  # Joined files have such marks further down too.
                if line:
                    yield line
    except UnicodeError as error:
        raise TextCNNError(f"{name} is not {encoding}. {_ADVICE}") from error
    except LookupError as error:
        raise TextCNNError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from error
    except OSError as error:
        raise unreadable(name, error) from error


@contextmanager
def _open(path: Path | None, encoding: str) -> Iterator[TextIO]:
    if path is not None:
        with open(path, encoding=encoding, errors="surrogateescape") as file:
            yield file
        return
    stream = io.TextIOWrapper(sys.stdin.buffer, encoding, "surrogateescape")
    try:
        yield stream
    finally:
        stream.detach()  # Or it would close standard input.
