"""Word vectors from files, named downloads and spaCy models."""

import gzip
import hashlib
import sys
import tracemalloc

import numpy as np
import pooch
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from textcnn_v1.data.vectors import NAMED_VECTORS, read_vectors
from textcnn_v1.errors import TextCNNError

WORDS = ["the", "Paris", "PARIS", "Film", "café", "film", "2", "zebra"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 4)).astype(np.float32)


def text(words, table, end="\n", space=" "):
    rows = (space.join([word, *map(str, row)]) for word, row in zip(words, table, strict=True))
    return "".join(row + end for row in rows).encode()


def binary(words, table, end=b"\n"):
    rows = zip(words, table.astype("<f4"), strict=True)
    return header(table) + b"".join(f"{word} ".encode() + row.tobytes() + end for word, row in rows)


def header(table):
    return "{} {}\n".format(*table.shape).encode()


FORMATS = {
    "glove": text,
    "fasttext": lambda words, table: header(table) + text(words, table, end=" \n"),
    "windows": lambda words, table: b"\xef\xbb\xbf" + text(words, table, end="\r\n") + b"\r\n",
    "tabs": lambda words, table: text(words, table, space="\t"),
    "binary": binary,
    "binary without line ends": lambda words, table: binary(words, table, end=b""),
    "gzipped text": lambda words, table: gzip.compress(text(words, table)),
    "gzipped binary": lambda words, table: gzip.compress(binary(words, table)),
}


def read(folder, content, wanted, extra=0):
    (folder / "vectors").write_bytes(content)
    return read_vectors(str(folder / "vectors"), wanted, extra)


def rows_of(vectors):
    assert {vector.dtype for vector in vectors.values()} == {np.dtype(np.float32)}
    return {word: TABLE.tolist().index(vector.tolist()) for word, vector in vectors.items()}


@pytest.mark.parametrize("name", FORMATS)
def test_an_exact_match_wins_and_else_the_first_with_capitals(tmp_path, name):
    wanted = ["the", "paris", "film", "café", "zebra", "Zebra", "absent"]
    vectors = read(tmp_path, FORMATS[name](WORDS, TABLE), wanted)
    assert rows_of(vectors) == {"the": 0, "paris": 1, "film": 5, "café": 4, "zebra": 7}


def test_extra_words_come_from_the_top(tmp_path):
    vectors = read(tmp_path, text(WORDS, TABLE), ["the", "zebra"], extra=2)
    assert rows_of(vectors) == {"the": 0, "Paris": 1, "PARIS": 2, "zebra": 7}


def test_words_may_hold_spaces_and_the_first_of_a_repeated_word_wins(tmp_path):
    words = ["at", ". . .", "at home", "at"]
    vectors = read(tmp_path, text(words, TABLE[:4]), words)
    assert rows_of(vectors) == {"at": 0, ". . .": 1, "at home": 2}


FAULTS = {
    "cut binary": (binary(WORDS, TABLE)[:-6], "cut short"),
    "cut gzip": (gzip.compress(text(WORDS, TABLE))[:-20], "cut short"),
    "cut text": (text(WORDS, TABLE)[:-25], "line 8 has . numbers, not 4"),
    "rows missing": (header(TABLE) + text(WORDS[:5], TABLE[:5]), "holds 5 vectors.*says 8"),
    "long row": (b"the 1 2\nof 1 2 3\n", "line 2 has 3 numbers, not 2"),
    "wrong size": (b"1 3\nthe 1 2\n", "line 2 has 2 numbers, not 3"),
    "nan": (b"the 1 nan\n", "'the' holds NaN"),
    "overflow": (b"the 1 1e50\n", "not a finite number"),
    "not a number": (b"of 1 2\nthe 1 x\n", "not a finite number"),
    "binary nan": (binary(["the"], np.full((1, 4), np.nan)), "'the' holds NaN"),
    "fasttext model": ((793712314).to_bytes(4, "little") + bytes(60), r"Use the \.vec file"),
    "zip": (b"PK\x03\x04" + bytes(60), "Unpack it"),
    "prose": (b"just some words\n", "not a word2vec, GloVe or fastText file"),
    "empty": (b"", "not a word2vec, GloVe or fastText file"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_faults_are_named(tmp_path, name):
    content, cause = FAULTS[name]
    with pytest.raises(TextCNNError, match=cause) as caught:
        read(tmp_path, content, ["the"])
    assert str(tmp_path / "vectors") in str(caught.value)


@pytest.mark.parametrize("name", ["glove", "binary"])
def test_memory_follows_the_wanted_words(tmp_path, name):
    words, path = [f"w{i}" for i in range(20_000)], tmp_path / "vectors"
    table = np.arange(20_000.0)[:, None].repeat(200, axis=1)
    if name == "binary":
        path.write_bytes(binary(words, table))
    else:
        path.write_text("".join(f"w{i}{f' {i}' * 200}\n" for i in range(20_000)))
    tracemalloc.start()
    vectors = read_vectors(str(path), words[::1000])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_array_equal(list(vectors.values()), table[::1000])
    assert peak < path.stat().st_size / 3


@given(st.data(), st.sampled_from(list(FORMATS)), st.integers(2, 5))
def test_what_was_written_is_read_back(tmp_path_factory, data, name, size):
    words = data.draw(st.lists(st.text("a1.-é\xa0\x85好", min_size=1), min_size=1, unique=True))
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    table = data.draw(arrays(np.float32, (len(words), size), elements=numbers))
    vectors = read(tmp_path_factory.getbasetemp(), FORMATS[name](words, table), words)
    np.testing.assert_array_equal([vectors[word] for word in words], table)


def test_a_named_download_is_read_from_the_cache(tmp_path, monkeypatch):
    content = gzip.compress(header(TABLE) + text(WORDS, TABLE))
    (tmp_path / "glove-wiki-gigaword-300.gz").write_bytes(content)
    checksum = f"md5:{hashlib.md5(content).hexdigest()}"
    monkeypatch.setenv("TEXTCNN_V1_DATA", str(tmp_path))
    monkeypatch.setattr(pooch, "retrieve", lambda url, *_, **__: pytest.fail(f"Asked for {url}"))
    monkeypatch.setitem(NAMED_VECTORS, "glove", (NAMED_VECTORS["glove"][0], checksum))
    assert rows_of(read_vectors("glove", ["zebra"])) == {"zebra": 7}


def test_an_unknown_source_lists_the_choices():
    with pytest.raises(TextCNNError, match="no file glvoe.*spacy:MODEL.*word2vec and glove"):
        read_vectors("glvoe", ["the"])


def test_a_spacy_model_is_read_by_folder_and_by_package(tmp_path, monkeypatch):
    import spacy

    model, package = spacy.blank("xx"), tmp_path / "xx_tiny"
    model.to_disk(tmp_path / "blank")
    for word, row in zip(WORDS, TABLE, strict=True):
        model.vocab.set_vector(word, row)
    package.mkdir()
    (package / "__init__.py").touch()
    model.to_disk(package / "xx_tiny-1.0")
    monkeypatch.syspath_prepend(tmp_path)

    for source in ("spacy:xx_tiny", f"spacy:{package}", str(package / "xx_tiny-1.0")):
        vectors = read_vectors(source, ["paris", "film", "absent"], extra=1)
        assert rows_of(vectors) == {"the": 0, "paris": 1, "film": 5}
    for source, cause in (
        (str(tmp_path / "blank"), "no table of word vectors"),
        ("spacy:xx_absent", "python -m spacy download xx_absent"),
        ("spacy:json", "not a spaCy model"),
    ):
        with pytest.raises(TextCNNError, match=cause):
            read_vectors(source, ["film"])


def test_without_spacy_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy.strings", None)
    with pytest.raises(TextCNNError, match="pip install spacy"):
        read_vectors("spacy:en_core_web_lg", ["film"])
