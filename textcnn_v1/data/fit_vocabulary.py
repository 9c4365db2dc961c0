"""How each pipeline finds its words and its sequence length."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, islice

from textcnn_v1.config import Config
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.tokens import tokenizer
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError

# Limits of the `unicode` pipeline.
MOST_WORDS = 100_000
SHORTEST, LONGEST = 32, 2000
# Kim keeps TREC's case, and splits nothing more off SST, which comes tokenised.
KIM_TOKENIZERS = {"trec": "kim-cased", "sst1": "kim-sst", "sst2": "kim-sst"}


def fit_vocabulary(dataset: Dataset, train_texts: Sequence[str], config: Config) -> Vocabulary:
    """Britz and Kim number the words of all the data; the others only those they train on."""
    widest = max(config.filter_sizes)
    margin = widest - 1  # Pads in front, so that each row of a filter meets the first word.
    if config.pipeline == "unicode":
        if config.sequence_length:  # Whoever asks for L tokens gets all of them.
            margin = config.margin
        length = config.sequence_length or _typical_length(train_texts) + margin
        words = _by_frequency(train_texts, "unicode", length - margin)[:MOST_WORDS]
        return Vocabulary(["<PAD>", "<UNK>", *words], "unicode", length, 1, margin)
    if config.pipeline == "brightmart":
        length = config.sequence_length or max(_longest(train_texts, "brightmart"), widest)
        words = ["PAD", "UNK", *_by_frequency(train_texts, "brightmart", None)]
        return Vocabulary(list(dict.fromkeys(words)), "brightmart", length, unknown_id=1)

    parts = (dataset.train, dataset.dev, dataset.test)
    texts = [text for part in parts if part for text in part.texts]
    _refuse_if_erased(texts, dataset.source, config.preset)
    if config.pipeline == "britz":
        # His length counts the cleaned text's pieces, punctuation included; those are Kim's tokens.
        length = config.sequence_length or max(_longest(texts, "kim"), widest)
        return Vocabulary(["<UNK>", *_by_appearance(texts, "britz")], "britz", length, unknown_id=0)
    name = KIM_TOKENIZERS.get(dataset.source, "kim")
    length = config.sequence_length or max(_longest(texts, name), 1) + 2 * margin
    return Vocabulary(["<PAD>", *_by_appearance(texts, name)], name, length, None, margin)


def _typical_length(texts: Sequence[str]) -> int:
    """Twice what nine texts in ten need, which no outlier can blow up."""
    tokens = tokenizer("unicode")
    lengths = sorted(len(list(islice(tokens(text), LONGEST))) for text in texts)
    return min(max(2 * lengths[(len(lengths) - 1) * 9 // 10], SHORTEST), LONGEST)


def _longest(texts: Sequence[str], name: str) -> int:
    return max(len(list(tokens)) for tokens in map(tokenizer(name), texts))


def _by_appearance(texts: Sequence[str], name: str) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(map(tokenizer(name), texts))))


def _by_frequency(texts: Sequence[str], name: str, length: int | None) -> list[str]:
    kept = (islice(tokens, length) for tokens in map(tokenizer(name), texts))
    return [word for word, _ in Counter(chain.from_iterable(kept)).most_common()]


def _refuse_if_erased(texts: Sequence[str], source: str, preset: str) -> None:
    sample = texts[:: max(1, len(texts) // 1000)]
    letters = [c for text in sample for c in text[:1000] if c.isalpha()]
    if 2 * sum(map(str.isascii, letters)) < len(letters):
        raise TextCNNError(
            f"{source}: the cleaning of --preset {preset} keeps only ASCII letters, and would "
            "erase most of this text. Use --preset default, which reads any script."
        )
