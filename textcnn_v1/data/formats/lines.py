"""From a file, packed or not, to its bytes and its lines of text."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, cast

from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.files import unreadable

MOST_UNPACKED = 1_000_000_000  # Bytes.
PACKERS = {".gz": "gzip", ".bz2": "bz2", ".zst": "compression.zstd"}
# `surrogateescape` turns each undecodable byte into one of these, so that its line can be named.
_UNDECODED = re.compile("[\udc80-\udcff]")
_ADVICE = "Save it as UTF-8, or pass --encoding (files from Windows are often cp1252 or utf-16)."


class _Arriving(io.BufferedIOBase):
    """Standard input, which calls `on_wait` whenever all that has arrived is used up."""

    def __init__(self, on_wait: Callable[[], None] | None) -> None:
        self.on_wait = on_wait

    def readable(self) -> bool:
        return True

    def read1(self, size: int = -1) -> bytes:
        if self.on_wait:
            self.on_wait()
        return cast(io.BufferedIOBase, sys.stdin.buffer).read1(1 << 20)  # All that there is.


def check_unpacked(name: object, size: int) -> None:
    if size > MOST_UNPACKED:
        limit = f"{MOST_UNPACKED:,} bytes, which is the limit"
        raise TextCNNError(f"{name} unpacks to more than {limit}. Give it as plain CSV or text.")


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Whatever a library raises in the block is blamed on the file."""
    packer = PACKERS.get(path.suffix.lower())
    try:
        with import_module(packer or "io").open(path, "rb") as file:
            if packer:  # A dry run finds an endless or a cut file before it fills the memory.
                check_unpacked(path, file.seek(MOST_UNPACKED + 1))
                file.seek(0)
            yield file
    except TextCNNError, MemoryError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise unreadable(path, error) from error
        raise TextCNNError(f"{path} is not a sound {path.suffix}: {cause_of(error)}") from error


def read_lines(
    path: Path | None,
    encoding: str | None = None,
    newline: str | None = None,
    on_wait: Callable[[], None] | None = None,
) -> Iterator[str]:
    """Lines of a file, or of standard input for None. `newline` is as in `open`."""
    name, encoding = path or "standard input", encoding or "UTF-8"
    with open_bytes(path) if path else cast(BinaryIO, _Arriving(on_wait)) as file:
        try:
            lines = io.TextIOWrapper(file, encoding, "surrogateescape", newline)
            for number, line in enumerate(lines, 1):
                if number == 1 and "\0" in line:
                    raise UnicodeError
                if not line.isascii():
                    if _UNDECODED.search(line):
                        raise TextCNNError(f"{name}: line {number} is not {encoding}. {_ADVICE}")
                    line = line.lstrip("\ufeff")  # Joined files have such marks further down too.
                if line:
                    yield line
        except UnicodeError:
            raise TextCNNError(f"{name} is not {encoding} text. {_ADVICE}") from None
        except LookupError:
            raise TextCNNError(f"--encoding {encoding} is unknown. Try cp1252 or utf-16.") from None
