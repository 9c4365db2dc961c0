import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import data_helpers
from tests.shared import GOLDEN
from textcnn_v1.data.tokens import TOKENIZERS, tokenizer
from textcnn_v1.data.vocabulary import Vocabulary


def test_britzs_cleaning_and_tokens():
    for entry in json.loads((GOLDEN / "britz-text.json").read_text(encoding="utf-8")):
        assert data_helpers.clean_str(entry["text"]) == entry["clean"]
        assert list(tokenizer("britz")(entry["text"])) == entry["tokens"]
    assert list(tokenizer("britz-uncleaned")("HTMLParser iPhone")) == ["HTML", "Parser", "iPhone"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("It isn\u2019t GOOD!", "it is n't good !"),
        ("很好看OK", "很 好 看 ok"),
        ("ｆｉｎｅ cafe\u0301", "fine café"),
        ("बहुत अच्छा", "बहुत अच्छा"),
        ("ze\u200bro\u00a0😀", "zero 😀"),
    ],
)
def test_unicode_tokens(text, tokens):
    assert list(tokenizer("unicode")(text)) == tokens.split()


@given(st.text("aé가ñÅ很 '.", max_size=20))
def test_composed_and_decomposed_text_give_the_same_tokens(text):
    tokens = tokenizer("unicode")
    assert list(tokens(text)) == list(tokens(unicodedata.normalize("NFD", text)))


@given(
    st.lists(st.text("abc \t\n.A", max_size=25), max_size=4),
    st.sampled_from(list(TOKENIZERS)),
    st.sampled_from([None, 0, 1]),
    st.fixed_dictionaries(
        dict.fromkeys(["pad_front", "cut_front", "lower"], st.booleans())
        | {"pad_id": st.sampled_from([0, 2]), "split_at": st.sampled_from(["", ".c"])}
    ),
)
def test_ids_match_tokens_place_by_place(texts, name, unknown_id, rules):
    words = ["<PAD>", "<UNK>", "a", "b", "ab", "."]
    vocabulary = Vocabulary(words, name, 5, unknown_id, function=str.split, **rules)
    for text, ids in zip(texts, vocabulary.encode(texts).ids, strict=True):
        known = {"": rules["pad_id"], **vocabulary.index}
        assert ids.tolist() == [known.get(t, unknown_id) for t in vocabulary.tokens(text)]
