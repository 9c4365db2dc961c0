"""WordPiece: a word that the vocabulary lacks is read as subwords that it has."""

from collections.abc import Container, Iterable

INNER = "##"  # Marks a subword that does not begin its word.
LONGEST_WORD = 100


def subwords(tokens: Iterable[str], known: Container[str]) -> list[str]:
    return [piece for token in tokens for piece in word_pieces(token, known)]


def word_pieces(word: str, known: Container[str]) -> list[str]:
    """The longest known beginning, again and again. Where that fails, the word as it is."""
    pieces, start = [], 0
    while start < len(word) <= LONGEST_WORD:
        mark = INNER if start else ""
        end = next((i for i in range(len(word), start, -1) if mark + word[start:i] in known), 0)
        if not end:
            return [word]
        pieces.append(mark + word[start:end])
        start = end
    return pieces or [word]
