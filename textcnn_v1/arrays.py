"""Named arrays in an .npz file. Large ones are mapped, so that only what is used is read."""

import mmap
import struct
import zipfile
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.files import replacing

type Arrays = dict[str, np.ndarray]

MAPPED_FROM = 32_000_000  # Bytes. Smaller arrays are read at once, with their checksums.
_ALIGNMENT = 64
_HEADER = 30 + 20 + 4  # Of a member, without its name: the fixed part, ZIP64's, and our padding's.


def write_arrays(path: Path, arrays: Arrays) -> None:
    """As `np.savez`, but each array starts at an aligned place in the file."""
    with (
        replacing(path) as partial,
        partial.open("wb") as file,
        zipfile.ZipFile(file, "w") as archive,
    ):
        for name, array in arrays.items():
            entry = zipfile.ZipInfo(f"{name}.npy")
            padding = -(file.tell() + _HEADER + len(entry.filename.encode())) % _ALIGNMENT
            entry.extra = struct.pack("<HH", 0xCAFE, padding) + bytes(padding)
            with archive.open(entry, "w", force_zip64=True) as member:
                npy.write_array(member, np.asarray(array, order="C"), (1, 0), allow_pickle=False)


def read_arrays(path: Path) -> Arrays:
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as archive:
            return {
                e.filename.removesuffix(".npy"): _read(file, archive, e) for e in archive.filelist
            }
    except PermissionError:
        raise
    except (OSError, ValueError, TypeError, EOFError, MemoryError, zipfile.BadZipFile) as error:
        raise TextCNNError(f"{path} is damaged: {cause_of(error)}.") from None


def _read(file: BinaryIO, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> np.ndarray:
    if entry.compress_type != zipfile.ZIP_STORED:
        raise ValueError("its arrays are compressed")
    with archive.open(entry) as member:
        if entry.file_size < MAPPED_FROM:
            return npy.read_array(member)
        start = file.tell()  # Opening a member leaves the file at its first byte.
    file.seek(start)
    npy.read_magic(file)
    shape, _, kind = npy.read_array_header_1_0(file)
    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return np.frombuffer(mapped, kind, np.prod(shape), file.tell()).reshape(shape)
