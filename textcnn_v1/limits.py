"""The sizes past which we refuse at once, instead of running out of memory later."""

import os
from pathlib import Path

from textcnn_v1.config import Architecture, Sized
from textcnn_v1.errors import TextCNNError

MAX_LENGTH = 20_000
MAX_VOCABULARY = 5_000_000
MAX_CLASSES = 10_000
MAX_WEIGHTS = 500_000_000
MAX_BATCH_VALUES = 1_000_000_000
MAX_IDS = 2_000_000_000
SESSION_BYTES = 500_000_000  # What a session takes before it holds anything.


def _weights(config: Architecture, words: int, classes: int) -> int:
    features = config.num_filters * len(config.filter_sizes)
    rows = words * (2 if config.vector_mode == "multichannel" else 1)
    rows += config.num_filters * sum(config.filter_sizes)
    return rows * config.embedding_size + features * (classes + features * config.hidden_layer)


def check_memory(config: Sized, tokens: int, literal: bool) -> None:
    """`tokens` are those of the largest batch. The factors are measured peaks, rounded."""
    features = config.num_filters * len(config.filter_sizes)
    products = min(tokens, config.vocab_size) * config.num_filters * sum(config.filter_sizes)
    batch = tokens * 4 * (features + config.embedding_size) if literal else tokens * 3 * features
    batch += 0 if literal else 2 * products
    weights = 8 * _weights(config, config.vocab_size, config.num_classes)  # With slots and copies.
    if (need := 4 * (weights + batch)) > (room := _room() - SESSION_BYTES):
        advice = "`batch_size` or `sequence_length`" if batch > weights else "`embedding_size`"
        raise TextCNNError(
            f"Training would take about {need / 1e9:.1f} GB, and this process has room for "
            f"{max(room, 0) / 1e9:.1f} GB. Lower {advice}."
        )


def _room() -> int:
    """What the machine, the container and the limit on address space leave, in bytes."""
    import psutil

    process, container = psutil.Process(), Path("/sys/fs/cgroup/memory.max")
    used, rooms = process.memory_info(), [psutil.virtual_memory().total]
    if os.access(container, os.R_OK) and (limit := container.read_text().strip()).isdecimal():
        rooms.append(int(limit))
    space = process.rlimit(psutil.RLIMIT_AS)[0] if psutil.LINUX else -1
    return min([*(room - used.rss for room in rooms), *([space - used.vms] if space > 0 else [])])


def check_limits(config: Architecture, examples: int = 0) -> None:
    """Sizes that the config does not know yet count as 1."""
    length, words = config.sequence_length or 1, getattr(config, "vocab_size", 1)
    classes, batch = getattr(config, "num_classes", 1), getattr(config, "batch_size", 1)
    features = config.num_filters * len(config.filter_sizes)
    weights = _weights(config, words, classes)
    batch_values = min(batch, examples) * length * (config.embedding_size + features)
    for size, limit, what, advice in (
        (length, MAX_LENGTH, "tokens a text", "Cut the texts with `sequence_length`."),
        (words, MAX_VOCABULARY, "words in the vocabulary", "Use `preset` default."),
        (classes, MAX_CLASSES, "classes", "Is the right column the label?"),
        (weights, MAX_WEIGHTS, "weights", "Lower `embedding_size` or `num_filters`."),
        (batch_values, MAX_BATCH_VALUES, "activations a batch", "Lower `batch_size`."),
        (examples * length, MAX_IDS, "ids in the padded data", "Lower `sequence_length`."),
    ):
        if size > limit:
            raise TextCNNError(f"That makes {size:,} {what}; the limit is {limit:,}. {advice}")
