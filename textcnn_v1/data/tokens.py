"""Each family's way of turning a text into tokens.

Every rule here looks no further than the next space. So a text is first cut into pieces at
spaces, and the rules run once for each distinct piece, which makes them several times faster.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import regex

ERASED = re.compile(r"[^A-Za-z0-9(),!?'`]")
SPACED_OUT = re.compile(r"'s|'ve|n't|'re|'d|'ll|[,!()?]")
# Britz's replacement strings escape these three marks, and the backslash stays in his output.
_MARKS = {",": " , ", "!": " ! ", "(": r" \( ", ")": r" \) ", "?": r" \? "}
# What tf.contrib.learn's VocabularyProcessor takes: HTML|Parser, Camel|Case, or a plain word.
PROCESSOR_TOKEN = re.compile(r"[A-Z]{2,}(?![a-z])|[A-Z][a-z]+(?=[A-Z])|['\w\-]+")

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
_LETTER = rf"[\w--{UNSPACED}]"
UNICODE_TOKEN = regex.compile(
    rf"{_LETTER}+?(?=n't\b)|n't\b|(?<=\w)'(?:s|ve|re|d|ll|m)\b|{_LETTER}+|\S", regex.VERSION1
)
INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")


def clean(text: str, keep_case: bool = False) -> str:
    """Kim's and Britz's `clean_str`: ASCII only, with clitics and punctuation set apart."""
    text = SPACED_OUT.sub(lambda m: _MARKS.get(m[0], " " + m[0]), ERASED.sub(" ", text))
    text = " ".join(text.split())
    return text if keep_case else text.lower()


def _unicode_tokens(piece: str) -> list[str]:
    """Words, marks and English clitics; single characters in scripts written without spaces."""
    piece = unicodedata.normalize("NFKC", INVISIBLE.sub("", piece)).lower()
    return UNICODE_TOKEN.findall(piece.replace("\u2019", "'"))


class Tokenizer(NamedTuple):
    tokens: Callable[[str], list[str]]  # of one piece
    pieces: Callable[[str], Sequence[str]] = str.split


FUNCTION = "function"  # Stands for a user's own, which no file can hold.
TOKENIZERS = {
    "unicode": Tokenizer(_unicode_tokens),
    "britz": Tokenizer(lambda piece: PROCESSOR_TOKEN.findall(clean(piece))),
    "britz-uncleaned": Tokenizer(PROCESSOR_TOKEN.findall),
    "kim": Tokenizer(lambda piece: clean(piece).split()),
    "kim-cased": Tokenizer(lambda piece: clean(piece, keep_case=True).split()),
    "kim-sst": Tokenizer(lambda piece: ERASED.sub(" ", piece).lower().split()),
    "brightmart": Tokenizer(
        lambda piece: [piece.strip()] if piece else [], lambda text: text.strip().split(" ")
    ),
    "characters": Tokenizer(list, list),
    "spaces": Tokenizer(lambda piece: [piece]),
    "keras": Tokenizer(lambda piece: [piece] if piece else [], lambda text: text.split(" ")),
    FUNCTION: Tokenizer(lambda piece: [piece]),  # Enough to tell repeated texts.
}
LOWER_CASING = ("unicode", "britz", "kim", "kim-sst")


class PieceCache[T: Iterable](dict[str, T]):
    """Maps a text, piece by piece, through a function whose recent answers it remembers."""

    MOST_PIECES = 250_000
    LONGEST_PIECE = 40

    def __init__(self, pieces: Callable[[str], Sequence[str]], work: Callable[[str], T]):
        self._pieces, self._work = pieces, work

    def __missing__(self, piece: str) -> T:
        result = self._work(piece)
        if len(piece) <= self.LONGEST_PIECE:
            if len(self) >= self.MOST_PIECES:
                self.clear()
            self[piece] = result
        return result

    def __call__(self, text: str) -> Iterator:
        return chain.from_iterable(map(self.__getitem__, self._pieces(text)))


@cache  # Preparing data reads it several times.
def tokenizer(name: str) -> Callable[[str], Iterator[str]]:
    """A function from a text to its tokens."""
    return PieceCache(TOKENIZERS[name].pieces, TOKENIZERS[name].tokens)
