import hashlib
import json
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import data_helpers
from tests.shared import GOLDEN, needs_shared
from textcnn_v1.config import PRESETS
from textcnn_v1.data.examples import Examples
from textcnn_v1.data.named import load_named, mr_files
from textcnn_v1.data.prepare import prepare
from textcnn_v1.data.splits import dev_rows, epoch_orders, train_rows
from textcnn_v1.data.tokens import TOKENIZERS, tokenizer
from textcnn_v1.data.vocabulary import Vocabulary


def test_britzs_cleaning_and_tokens():
    for entry in json.loads((GOLDEN / "britz-text.json").read_text(encoding="utf-8")):
        assert data_helpers.clean_str(entry["text"]) == entry["clean"]
        assert list(tokenizer("britz")(entry["text"])) == entry["tokens"]
    assert list(tokenizer("britz-uncleaned")("HTMLParser iPhone")) == ["HTML", "Parser", "iPhone"]


@needs_shared
def test_britzs_ids_split_and_batch_order_on_mr():
    facts = json.loads((GOLDEN / "britz-mr.json").read_text())
    mr, config = load_named("mr"), PRESETS["britz"]
    data = prepare(mr, config)
    assert (
        data.config.sequence_length,
        data.config.vocab_size,
        len(data.train),
        len(data.dev),
    ) == (56, 18_758, 9596, 1066)
    assert data.vocabulary.words[:30] == facts["first_words"]
    ids = data.vocabulary.encode(mr.train.texts).ids
    assert hashlib.sha256(ids.astype("<i4").tobytes()).hexdigest() == facts["ids_sha256"]
    dev = np.array(dev_rows(mr.train, config.changed(seed=7)))
    train = np.array(train_rows(len(mr.train), config.changed(seed=7), dev))
    assert hashlib.sha256(dev.astype("<i8").tobytes()).hexdigest() == facts["dev_indices_sha256"]
    for epoch, order in zip((1, 2), epoch_orders(config, len(train), len(dev)), strict=False):
        assert train[order[:10]].tolist() == facts[f"epoch{epoch}_first_file_rows"]

    texts, y = data_helpers.load_data_and_labels(*mr_files())
    assert (data.vocabulary.encode(texts).ids == ids).all()
    assert (y.shape, y[0].tolist(), y[-1].tolist()) == ((10_662, 2), [0, 1], [1, 0])


@needs_shared
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("mr", 18_764),
        ("subj", 21_322),
        ("cr", 5339),
        ("mpqa", 6246),
        ("trec", 9592),
        ("sst1", 17_836),
    ],
)
def test_kims_vocabulary_sizes(name, words):
    assert len(prepare(load_named(name), PRESETS["kim"]).vocabulary) == words + 1


def test_data_helpers_keep_blank_lines_and_short_batches(tmp_path):
    (tmp_path / "pos").write_bytes(b"Caf\xe9\x85 good!\r\n\r\n")
    (tmp_path / "neg").write_bytes("\ufeffIsn't good".encode())
    texts, y = data_helpers.load_data_and_labels(tmp_path / "pos", tmp_path / "neg")
    assert (texts, y.tolist()) == (["caf good !", "", "is n't good"], [[0, 1], [0, 1], [1, 0]])

    pairs = list(zip(np.arange(15).reshape(5, 3), np.ones((5, 2)), strict=True))
    np.random.seed(1)
    batches = list(data_helpers.batch_iter(pairs, 2, 2))
    np.random.seed(1)
    order = np.concatenate([np.random.permutation(5), np.random.permutation(5)])
    assert list(map(len, batches)) == [2, 2, 1, 2, 2, 1]
    assert [x[0] for batch in batches for x, _ in batch] == (3 * order).tolist()
    assert [b.tolist() for b in data_helpers.batch_iter([1, 2, 3, 4], 2, 1, False)] == [
        [1, 2],
        [3, 4],
    ]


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


@given(st.lists(st.sampled_from("aaaaaaabbcd"), min_size=5, max_size=200), st.integers(0, 9))
def test_every_label_stays_in_training(labels, seed):
    examples = Examples(labels, [(label,) for label in labels])
    dev = dev_rows(examples, config := PRESETS["default"].changed(seed=seed))
    train = train_rows(len(labels), config, dev)
    assert sorted([*train, *dev]) == list(range(len(labels))) and len(dev) >= 1
    assert {labels[row] for row in train} == set(labels)


@needs_shared
def test_britzs_data_path_of_2015():
    data = prepare(load_named("mr"), PRESETS["britz-2015"])
    assert (data.config.vocab_size, data.config.sequence_length) == (18_765, 56)
    assert (len(data.train), len(data.dev)) == (9662, 1000)
    assert data.vocabulary.words[:4] == ["<PAD/>", "the", ",", "a"]
