"""Each family's vocabulary, split and batch order."""

import hashlib
import json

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
