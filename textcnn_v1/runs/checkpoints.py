"""Checkpoint files, read round the ways in which Saver fails. Only reading needs TensorFlow."""

import math
import shutil
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from textcnn_v1.bundle import Bundle
from textcnn_v1.errors import EXPORT_ONCE, TextCNNError, cause_of, check_tensorflow
from textcnn_v1.files import check_readable, is_file, write_whole
from textcnn_v1.limits import MAX_WEIGHTS
from textcnn_v1.names import NAMES, weight_shapes

DATA = ".data-00000-of-00001"


def fingerprint(prefix: Path) -> int | None:
    """It changes with any weight, since the index holds each one's checksum."""
    index = Path(f"{prefix}.index")
    return zlib.crc32(index.read_bytes()) if is_file(index) else None


def saved_variables(model: Bundle) -> dict[str, np.ndarray]:
    """All that the model's checkpoint holds, by its own names; failing that, the weights."""
    if not model.saved and model.prefix and fingerprint(model.prefix) is not None:
        return read_checkpoint(model.prefix)
    return model.saved or model.weights


def at_checkpoint(model: Bundle, prefix: Path) -> Bundle:
    """The model with this checkpoint's weights, which are read unless it has them already."""
    if model.checkpoint_crc is not None and fingerprint(prefix) == model.checkpoint_crc:
        return replace(model, prefix=prefix)
    saved = read_checkpoint(prefix)
    shapes = {n: w.shape for n, w in model.weights.items()} or weight_shapes(model.config)
    if any(name not in saved or saved[name].shape != shape for name, shape in shapes.items()):
        raise TextCNNError(f"The checkpoint {prefix} is damaged, or belongs to another model.")
    weights, step = (
        {name: saved[name] for name in shapes},
        saved.get(NAMES[model.config.names].step),
    )
    step_ = model.step if step is None else int(step)
    crc = fingerprint(prefix)
    return replace(
        model, weights=weights, step=step_, prefix=prefix, saved=saved, checkpoint_crc=crc
    )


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
    check_tensorflow(f"The checkpoint {prefix}", EXPORT_ONCE)
    import tensorflow.compat.v1 as tf

    try:
        with _without_wildcards(prefix) as plain:
            reader = tf.train.NewCheckpointReader(str(plain))
            shapes, kinds = reader.get_variable_to_shape_map(), reader.get_variable_to_dtype_map()
            if sum(map(math.prod, shapes.values())) > 4 * MAX_WEIGHTS:  # With optimiser slots.
                raise ValueError("its variables have absurd shapes")
            numeric = [name for name in sorted(shapes) if kinds[name].is_numeric]
            return {name: np.asarray(reader.get_tensor(name)) for name in numeric}
    except (tf.errors.OpError, OSError, ValueError, RuntimeError, IndexError) as error:
        for suffix in (".index", DATA):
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
