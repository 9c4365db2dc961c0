"""Each family's way with data: its words, its sequence length, and how it draws its splits."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, islice
from operator import countOf
from typing import NamedTuple

from textcnn_v1.config import Config
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.subwords import HAN_PAIR, frequent_pairs, paired, shared_parts, short_enough
from textcnn_v1.data.tokens import TOKENIZERS, tokenizer
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError

# Limits of the `unicode` pipeline.
MOST_WORDS, MOST_SUBWORDS = 100_000, 50_000
SHORTEST, LONGEST = 32, 2000
PIECES = 3  # What an unknown word is expected to split into.
# Kim keeps TREC's case, and splits nothing more off SST, which comes tokenised.
KIM_TOKENIZERS = {"trec": "kim-cased", "sst1": "kim-sst", "sst2": "kim-sst"}


class Pipeline(NamedTuple):
    fit: Callable[[Dataset, Sequence[str], Config], Vocabulary]  # Given the texts that train.
    tokenizer: Callable[[Dataset], str]
    published: bool = False  # Its dev split is its author's: by row, the end of a plain shuffle.
    seed: int | None = None  # Of that shuffle and of each epoch's, whatever the run's seed.
    stratified_folds: bool = True
    extra_vectors: int = 0  # So many of a vector file's frequent words join the vocabulary.


def _unicode(_: Dataset, texts: Sequence[str], config: Config) -> Vocabulary:
    # Pads in front let each row of a filter meet the first word. But who asks for L tokens gets L.
    margin = 0 if config.sequence_length else max(config.filter_sizes) - 1
    length = config.sequence_length or _typical_length(texts, config.subwords) + margin
    words = _by_frequency(texts, "unicode", length - margin)[:MOST_WORDS]
    if config.subwords:
        words = _with_subwords(words, texts)
    words = ["<PAD>", "<UNK>", *words]
    return Vocabulary(words, "unicode", length, 1, margin, subwords=config.subwords)


def _with_subwords(words: list[str], texts: Sequence[str]) -> list[str]:
    """Han pairs join the words only if some text would be read with them."""
    han = Counter(chain.from_iterable(text.split() for text in texts if HAN_PAIR.search(text)))
    pieces = list(map(TOKENIZERS["unicode"].tokens, han))
    frequent = frequent_pairs(zip(pieces, han.values(), strict=True))
    used = Counter(t for tokens in pieces for t in paired(tokens, frequent) if t in frequent)
    pairs = [pair for pair, _ in used.most_common(MOST_SUBWORDS)]
    words = short_enough(words)
    return list(dict.fromkeys([*words, *pairs, *shared_parts(words)[:MOST_SUBWORDS]]))


def _brightmart(_: Dataset, texts: Sequence[str], config: Config) -> Vocabulary:
    length = config.sequence_length or max(_longest(texts, "brightmart"), *config.filter_sizes)
    words = ["PAD", "UNK", *_by_frequency(texts, "brightmart", None)]
    return Vocabulary(list(dict.fromkeys(words)), "brightmart", length, unknown_id=1)


def _britz(dataset: Dataset, _: Sequence[str], config: Config) -> Vocabulary:
    texts = _all_texts(dataset, config)
    # His length counts the cleaned text's pieces, punctuation included; those are Kim's tokens.
    length = config.sequence_length or max(_longest(texts, "kim"), *config.filter_sizes)
    return Vocabulary(["<UNK>", *_by_appearance(texts, "britz")], "britz", length, unknown_id=0)


def _britz_2015(dataset: Dataset, _: Sequence[str], config: Config) -> Vocabulary:
    texts = _all_texts(dataset, config)
    length = config.sequence_length or max(_longest(texts, "kim"), *config.filter_sizes)
    return Vocabulary(["<PAD/>", *_by_frequency(texts, "kim", None)], "kim", length, None)


def _kim(dataset: Dataset, _: Sequence[str], config: Config) -> Vocabulary:
    texts, name = _all_texts(dataset, config), _kim_tokenizer(dataset)
    margin = max(config.filter_sizes) - 1
    length = config.sequence_length or max(_longest(texts, name), 1) + 2 * margin
    return Vocabulary(["<PAD>", *_by_appearance(texts, name)], name, length, None, margin)


def _kim_tokenizer(dataset: Dataset) -> str:
    return KIM_TOKENIZERS.get(dataset.source, "kim")


PIPELINES = {
    "unicode": Pipeline(_unicode, lambda _: "unicode", extra_vectors=100_000),
    "brightmart": Pipeline(_brightmart, lambda _: "brightmart"),
    "britz": Pipeline(_britz, lambda _: "britz", published=True, seed=10),
    "britz-2015": Pipeline(_britz_2015, lambda _: "kim", published=True, seed=10),
    "kim": Pipeline(_kim, _kim_tokenizer, published=True, stratified_folds=False),
}


def _typical_length(texts: Sequence[str], subwords: bool) -> int:
    """Twice what nine texts in ten need, which no outlier can blow up."""
    tokens = tokenizer("unicode")
    lengths = sorted(len(list(islice(tokens(text), LONGEST))) for text in texts)
    length = 2 * lengths[(len(lengths) - 1) * 9 // 10]
    if subwords and length:  # A new text has as many unknown words as these have words seen once.
        counts = Counter(chain.from_iterable(islice(tokens(text), length) for text in texts))
        unknown = countOf(counts.values(), 1) / counts.total()
        length += round(length * unknown * (PIECES - 1))
    return min(max(length, SHORTEST), LONGEST)


def _longest(texts: Sequence[str], name: str) -> int:
    return max(len(list(tokens)) for tokens in map(tokenizer(name), texts))


def _by_appearance(texts: Sequence[str], name: str) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(map(tokenizer(name), texts))))


def _by_frequency(texts: Sequence[str], name: str, length: int | None) -> list[str]:
    kept = (islice(tokens, length) for tokens in map(tokenizer(name), texts))
    return [word for word, _ in Counter(chain.from_iterable(kept)).most_common()]


def _all_texts(dataset: Dataset, config: Config) -> list[str]:
    """Britz and Kim number the words of all the data, not only of the part that trains."""
    parts = (dataset.train, dataset.dev, dataset.test)
    texts = [text for part in parts if part for text in part.texts]
    sample = texts[:: max(1, len(texts) // 1000)]
    letters = [c for text in sample for c in text[:1000] if c.isalpha()]
    if 2 * sum(map(str.isascii, letters)) < len(letters):
        raise TextCNNError(
            f"{dataset.source}: the cleaning of `preset` {config.preset} keeps only ASCII letters, "
            "and would erase most of this text. Use `preset` default, which reads any script."
        )
    return texts
