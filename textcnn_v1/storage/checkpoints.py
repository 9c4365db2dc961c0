"""Reading and writing checkpoint files, round the ways in which Saver fails."""

import math
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

from textcnn_v1.errors import TextCNNError, cause_of
from textcnn_v1.files import PARTIAL, check_readable, is_file, publish, write_whole
from textcnn_v1.limits import MAX_WEIGHTS

_DATA = ".data-00000-of-00001"


def publish_checkpoint(meta: bytes, prefix: Path) -> None:
    """From the staging folder. A checkpoint exists once its index does, so that comes last."""
    written = prefix.parent / PARTIAL / prefix.name
    Path(f"{prefix}.index").unlink(missing_ok=True)
    write_whole(Path(f"{prefix}.meta"), meta)
    for suffix in (_DATA, ".index"):
        publish(Path(f"{written}{suffix}"), Path(f"{prefix}{suffix}"))


def write_state_file(folder: Path, chosen: str, kept: Sequence[str]) -> None:
    """The file that `latest_checkpoint` reads. Its paths are relative, so the folder can move."""
    lines = [f'model_checkpoint_path: "{chosen}"']
    lines += [f'all_model_checkpoint_paths: "{name}"' for name in kept]
    write_whole(folder / "checkpoint", "".join(f"{line}\n" for line in lines).encode())


def checkpoint_files(prefix: Path) -> list[Path]:
    """A V2 checkpoint's index and data files, or a V1 checkpoint's single file."""
    name = prefix.name
    return sorted(
        path
        for path in prefix.parent.iterdir()
        if path.name in (name, f"{name}.index") or path.name.startswith(f"{name}.data-")
        if is_file(path)
    )


def read_checkpoint(prefix: Path) -> dict[str, np.ndarray]:
    try:
        with _without_wildcards(prefix) as plain:
            reader = tf.train.NewCheckpointReader(str(plain))
            shapes, kinds = reader.get_variable_to_shape_map(), reader.get_variable_to_dtype_map()
            if sum(map(math.prod, shapes.values())) > 4 * MAX_WEIGHTS:  # With optimiser slots.
                raise ValueError("its variables have absurd shapes")
            numeric = [name for name in sorted(shapes) if kinds[name].is_numeric]
            return {name: np.asarray(reader.get_tensor(name)) for name in numeric}
    except (tf.errors.OpError, OSError, ValueError, RuntimeError, IndexError) as error:
        for suffix in (".index", _DATA):
            check_readable(Path(f"{prefix}{suffix}"))
        cause = cause_of(error)
        raise TextCNNError(f"The checkpoint {prefix} is incomplete or damaged: {cause}") from None


@contextmanager
def _without_wildcards(prefix: Path) -> Iterator[Path]:
    """TensorFlow takes `[1]` in a path for a pattern and finds nothing; it gets a copy."""
    if not set("[]*?\\") & set(prefix.absolute().as_posix()):
        yield prefix.absolute()
        return
    with tempfile.TemporaryDirectory() as folder:
        for path in checkpoint_files(prefix):
            shutil.copyfile(path, Path(folder, "model" + path.name.removeprefix(prefix.name)))
        yield Path(folder, "model")
