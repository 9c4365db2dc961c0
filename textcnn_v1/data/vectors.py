"""Pretrained word vectors: take those of a vocabulary from a source that may be far larger."""

import os
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from textcnn_v1.data.downloads import fetch
from textcnn_v1.data.vector_files import open_spacy_vectors, open_vector_file
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import exists

_RELEASES = "https://github.com/piskvorky/gensim-data/releases/download"
NAMED_VECTORS = {  # The release, and the checksum of its file.
    "word2vec": ("word2vec-google-news-300", "md5:a5e5354d40acb95f9ec66d5977d140ef"),
    "glove": ("glove-wiki-gigaword-300", "md5:29e9329ac2241937d55b852e8284e89b"),
}


type Found = dict[str, np.ndarray]


def read_vectors(source: str, wanted: Collection[str], extra: int = 0) -> Found:
    """Float32 vectors of the wanted words that `source` has, and of its first `extra` others.

    `source` is a file, a key of `NAMED_VECTORS`, `spacy:MODEL` or the folder of a spaCy model.
    A lower-case word that the source has only with capitals takes the first such entry.
    """
    return select(read_entries(source, wanted, extra), wanted, extra)


def read_entries(source: str, wanted: Collection[str], extra: int) -> Found:
    """In the source's order and spelling: enough to `select` from for any of the wanted words."""
    if source.startswith("spacy:") or (os.path.isdir(source) and source not in NAMED_VECTORS):
        return _parsed(*open_spacy_vectors(source.removeprefix("spacy:")), wanted, extra, source)
    with open_vector_file(_path_of(source)) as (entries, parse):
        return _parsed(entries, parse, wanted, extra, source)


def select(entries: Found, wanted: Collection[str], extra: int) -> Found:
    wanted = set(wanted)
    others = set(islice((word for word in entries if word not in wanted), extra))
    capitalised = {w.lower(): entries[w] for w in reversed(entries) if w.lower() in wanted}
    exact = {word: vector for word, vector in entries.items() if word in wanted or word in others}
    return exact | {word: vector for word, vector in capitalised.items() if word not in exact}


def _path_of(source: str) -> Path:
    if source in NAMED_VECTORS:
        if os.path.isfile(source):
            raise TextCNNError(
                f"{source} is both a download and a file here. Write {os.path.join('.', source)} "
                "for the file; for the download, rename the file or work in another folder."
            )
        release, checksum = NAMED_VECTORS[source]
        return fetch(f"{release}.gz", f"{_RELEASES}/{release}/{release}.gz", checksum)
    if not exists(source):
        raise TextCNNError(
            f"There is no file {source}. Word vectors come from a file, from spacy:MODEL, "
            f"or from one of the downloads {' and '.join(NAMED_VECTORS)}."
        )
    return Path(source)


def _parsed[Raw](
    entries: Iterable[tuple[str, Raw]],
    parse: Callable[[Raw], np.ndarray],
    wanted: Collection[str],
    extra: int,
    source: str,
) -> Found:
    """`Raw` is a vector as its source holds it, not yet turned into numbers."""

    def vector(word: str, raw: Raw) -> np.ndarray:
        try:
            with np.errstate(over="ignore"):
                values = parse(raw)
            if np.isfinite(values).all():
                return values
        except ValueError:
            pass
        raise TextCNNError(
            f"{source}: the vector of {word!r} holds NaN or something else that is not a finite "
            "number. Correct it, or get the file again."
        )

    wanted, found = set(wanted), {}
    for word, raw in entries:
        if word not in found and (word in wanted or extra > 0 or word.lower() in wanted):
            found[word] = vector(word, raw)
            extra -= word not in wanted
    return found
