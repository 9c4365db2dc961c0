"""Tokens other than words: WordPiece for a word that the vocabulary lacks, and Han pairs."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence
from itertools import chain, pairwise

import regex

INNER = "##"  # Marks a subword that does not begin its word.
LONGEST_WORD = 100

# What a vocabulary takes in.
FEWEST_WORDS = 4  # That share a beginning or an ending.
FEWEST_PAIRS = 3  # Times that two Han characters stand together.
SHORTEST, LONGEST = 3, 30  # Letters of a beginning or an ending.

WORD = regex.compile(r"\w+")
HANGUL = regex.compile(r"\p{Hangul}")
HAN = regex.compile(r"\p{Han}")
HAN_PAIR = regex.compile(r"\p{Han}{2}")


def subwords(tokens: Iterable[str], known: Container[str]) -> list[str]:
    return [piece for token in paired(tokens, known) for piece in word_pieces(token, known)]


def paired(tokens: Iterable[str], known: Container[str]) -> list[str]:
    """From the left, two Han characters become one token if that is known."""
    joined: list[str] = []
    for token in tokens:
        if joined and (pair := joined[-1] + token) in known and HAN_PAIR.fullmatch(pair):
            joined[-1] = pair
        else:
            joined.append(token)
    return joined


def word_pieces(word: str, known: Container[str], split: bool = False) -> list[str]:
    """The longest known beginning, again and again. Where that fails, the word as it is.

    With `split`, the word itself does not count as known.
    """
    pieces, start = [], 0
    while start < len(word) <= LONGEST_WORD:
        mark, ends = INNER if start else "", range(len(word) - (split and not start), start, -1)
        end = next((i for i in ends if mark + word[start:i] in known), 0)
        if not end:
            return [word]
        pieces.append(mark + word[start:end])
        start = end
    return pieces or [word]


def short_enough(words: Iterable[str]) -> list[str]:
    """WordPiece reads a longer word as unknown, even if the vocabulary has it."""
    return [word for word in words if len(word) <= LONGEST_WORD]


def frequent_pairs(pieces: Iterable[tuple[Sequence[str], int]]) -> set[str]:
    """`pieces` are the tokens between two spaces, and how often they occur."""
    counts: Counter[str] = Counter()
    for tokens, count in pieces:
        for pair in filter(HAN_PAIR.fullmatch, map("".join, pairwise(tokens))):
            counts[pair] += count
    return {pair for pair, count in counts.items() if count >= FEWEST_PAIRS}


def shared_parts(words: Iterable[str]) -> list[str]:
    """The words' letters, and the beginnings and endings that several share, commonest first."""
    words = [word for word in words if len(word) <= LONGEST and WORD.fullmatch(word)]
    counts = Counter(chain.from_iterable(map(_parts, words)))
    letters = sorted(set("".join(word for word in words if len(word) > 1)))
    shared = [part for part, count in counts.items() if count >= FEWEST_WORDS]
    shared.sort(key=counts.__getitem__, reverse=True)
    return [*letters, *(INNER + letter for letter in letters), *shared]


def _parts(word: str) -> list[str]:
    sizes = range(1 if HANGUL.match(word) else SHORTEST, len(word) + 1)  # Hangul's are syllables.
    return [word[:size] for size in sizes] + [INNER + word[-size:] for size in sizes]
