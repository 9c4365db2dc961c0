"""The sizes past which we refuse at once, instead of running out of memory later."""

from textcnn_v1.config import Architecture
from textcnn_v1.errors import TextCNNError

MAX_LENGTH = 20_000
MAX_VOCABULARY = 5_000_000
MAX_CLASSES = 10_000
MAX_WEIGHTS = 500_000_000
MAX_BATCH_VALUES = 1_000_000_000
MAX_IDS = 2_000_000_000


def check_limits(config: Architecture, examples: int = 0) -> None:
    """Sizes that the config does not know yet count as 1."""
    length, words = config.sequence_length or 1, getattr(config, "vocab_size", 1)
    classes, batch = getattr(config, "num_classes", 1), getattr(config, "batch_size", 1)
    features = config.num_filters * len(config.filter_sizes)
    columns = config.num_filters * sum(config.filter_sizes)
    tables = 2 if config.vector_mode == "multichannel" else 1
    weights = (tables * words + columns) * config.embedding_size + features * classes
    weights += features**2 if config.hidden_layer else 0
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
