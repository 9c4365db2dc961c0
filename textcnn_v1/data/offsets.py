"""Where a model's tokens stand in the text as it was typed.

Tokenizers change case and form, and split words. So both sides are folded further than any of
them does, and each token is looked for after the one before it.
"""

import unicodedata
from collections.abc import Iterator
from itertools import islice

import regex

from textcnn_v1.data.subwords import INNER
from textcnn_v1.data.tokens import INVISIBLE, TOKENIZERS
from textcnn_v1.data.vocabulary import Vocabulary

type Span = tuple[int, int]  # As in `text[start:end]`.

_CHARACTER = regex.compile(r"\X")  # As a reader sees one: a letter with its accents, or an emoji.


def offsets(vocabulary: Vocabulary, text: str) -> tuple[list[Span], Span | None]:
    """The span of each token that the model reads, and of the part that was cut off."""
    room, spans, unread = vocabulary.room, _spans(vocabulary, text), None
    found = list(spans if vocabulary.cuts_front else islice(spans, room + 1))
    if len(found) > room:
        found = found[-room:] if vocabulary.cuts_front else found[:room]
        unread = (0, found[0][1][0]) if vocabulary.cuts_front else (found[-1][1][1], len(text))
    return [span for token, span in found if token], unread  # brightmart's rule has blank tokens.


def _spans(vocabulary: Vocabulary, text: str) -> Iterator[tuple[str, Span]]:
    at, split = 0, TOKENIZERS[vocabulary.tokenizer].pieces
    # These rules change a text before they split it, so its pieces are not as typed.
    rewritten = vocabulary.lower or vocabulary.split_at or vocabulary.function
    for piece in [text] if rewritten else split(text):
        at = text.index(piece, at)
        tokens = list(vocabulary.splitter()(text)) if rewritten else vocabulary.tokens_of(piece)
        for token, (start, end) in zip(tokens, _in_piece(piece, tokens), strict=True):
            if vocabulary.unknown_id is not None or token in vocabulary.index:
                yield token, (at + start, at + end)
        at += len(piece)


def _in_piece(piece: str, tokens: list[str]) -> Iterator[Span]:
    if tokens == [piece.lower()]:  # As for most words.
        yield 0, len(piece)
        return
    folds = [(match.span(), _folded(match[0])) for match in _CHARACTER.finditer(piece)]
    folded, sources = "".join(f for _, f in folds), [span for span, f in folds for _ in f]
    done = end = 0
    for token in tokens:
        start = end  # If it is not in the text, it marks nothing.
        # Subwords have a mark in front, and so have Britz's brackets.
        for form in map(_folded, (token, token.removeprefix(INNER), token.removeprefix("\\"))):
            if form and (first := folded.find(form, done)) >= 0:
                done = first + len(form)
                start, end = sources[first][0], sources[done - 1][1]
                break
        yield start, end


def _folded(text: str) -> str:
    text = unicodedata.normalize("NFKD", INVISIBLE.sub("", text)).casefold()
    return unicodedata.normalize("NFKD", text).replace("\u2019", "'")
