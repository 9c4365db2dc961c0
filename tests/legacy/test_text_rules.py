"""Text gets its author's ids, or is refused."""

import json
import pickle
import sys

import pytest
from tf_keras.preprocessing.sequence import pad_sequences
from tf_keras.preprocessing.text import Tokenizer

import textcnn_v1
from tests.shared import FORMS, GOLDEN, ROOT, copy_of, golden, succeed
from textcnn_v1 import TextCNNError
from textcnn_v1.legacy.pickles import processor_pickle
from textcnn_v1.legacy.word_lists import read_word_list

SPACES = {"tokenizer": "spaces", "pad": "end", "cut": "end"}
WORDS = (FORMS / "estimator/vocab.txt").read_text().split()  # For 50 rows; texts have 12 ids.


@pytest.fixture
def bare(tmp_path):
    """A network of no family, without its lists."""
    return copy_of(FORMS / "estimator-export/1500000000", tmp_path, "above/run")


def asked(run, **options):
    rules = textcnn_v1.load(run, **options).stored.rules
    return [name for name, rule in rules.items() if rule.value is None]


@pytest.mark.parametrize(
    "words", [["Film"], ["well-kept"], ["café"], ["PAD", "x"], ["i'm", "we'll"]]
)
def test_a_cleaner_that_cannot_have_made_the_words_is_not_used(tmp_path, cli, words):
    run, (facts, _) = copy_of(GOLDEN / "britz", tmp_path), golden("britz")
    listed = [word.replace("'ll", "ll") for word in facts["vocabulary"][: -len(words)]] + words
    (run / "vocab").write_bytes(processor_pickle(listed, 16))
    status, _, err = cli("predict", run, "--text", "fine")
    assert status == 2 and "give --tokenizer" in err and "--pad" not in err
    model = textcnn_v1.load(run, tokenizer="britz-uncleaned")
    assert model.encode([f"{words[-1]} WARM"])[0, :2].tolist() == [155, 4 * (words != ["Film"])]


def test_a_forks_own_tokenizer_is_asked_for(tmp_path):
    run = copy_of(GOLDEN / "britz", tmp_path)
    stated = processor_pickle(golden("britz")[0]["vocabulary"], 16)
    (run / "vocab").write_bytes(stated.replace(b"text\ntokenizer", b"fork\ntokenizer"))
    assert asked(run) == ["tokenizer"]


def test_words_that_a_segmenter_made_ask_for_one(tmp_path):
    run = copy_of(GOLDEN / "brightmart-bn", tmp_path)
    (run / "vocab_label.pik").unlink()
    words = ["PAD", "UNK", *(chr(0x4E00 + i) * 2 for i in range(207))]
    (run / "vocab.txt").write_text("\n".join(words), "utf-8")
    assert asked(run) == ["tokenizer"]


def test_an_unrecorded_length_is_asked_for(tmp_path):
    run, (facts, _) = copy_of(GOLDEN / "brightmart-bn", tmp_path), golden("brightmart-bn")
    next(run.glob("*.meta")).unlink()
    assert asked(run) == ["length"]
    model = textcnn_v1.load(run, length=facts["sequence_length"])
    assert model.encode(facts["texts"]).tolist() == facts["text_ids"]


@pytest.mark.parametrize(
    ("words", "missing"),
    [
        ([*WORDS, "", " ", ""], []),
        (["NUM", *WORDS[1:]], ["case", "pad_id"]),
        (["<PAD>", "unknown", "Paris", *WORDS[3:]], ["unknown_id"]),
        ([*WORDS[:-1], "the"], ["repeats"]),
    ],
)
def test_what_the_words_do_not_show_is_asked(bare, words, missing):
    (bare / "words.txt").write_text("\n".join(words))
    assert asked(bare, **SPACES) == missing


def test_each_side_and_id_can_be_stated(bare, cli):
    (bare / "vocab.txt").write_text("\n".join(WORDS[2:-1]))
    assert "wrong size" in cli("predict", bare, "--text", "a").err
    flags = "--tokenizer spaces --id-offset 3 --unknown-id 2 --pad-id 1 --pad front --cut end"
    for text, ids in (("The zxqv", [1] * 10 + [3, 2]), ("a " + "the " * 12, [4] + [3] * 11)):
        assert cli("inspect", bare, *flags.split(), "--trace", text, "--json").json["ids"] == ids


@pytest.mark.parametrize("as_json", [False, True])
@pytest.mark.parametrize(
    "settings", [{}, {"oov_token": "<OOV>", "lower": False, "filters": "-"}, {"char_level": True}]
)
def test_a_keras_tokenizer_gives_its_own_ids(bare, as_json, settings):
    texts = ["The soup, the SOUP-pot\tand\u00a0zxqv!", " ".join(WORDS[:1:-1]), "x w55 w1 y"]
    tokenizer = Tokenizer(50, **settings)
    tokenizer.fit_on_texts([*WORDS[2:20], "The", *(f"w{i}" for i in range(60))])
    if as_json:
        (bare / "tokenizer.json").write_text(json.dumps(tokenizer.to_json()))
    else:
        (bare / "tokenizer.pickle").write_bytes(pickle.dumps(tokenizer))
    assert asked(bare) == ["pad", "cut"]
    wanted = pad_sequences(tokenizer.texts_to_sequences(texts), 12, padding="post")
    assert textcnn_v1.load(bare, pad="end", cut="front").encode(texts).tolist() == wanted.tolist()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(WORDS).encode("utf-8-sig")),
        ("a.json", json.dumps({word: WORDS.index(word) for word in sorted(WORDS)}).encode()),
        ("a.json", json.dumps(dict(enumerate(WORDS))).encode()),
        ("a.json", json.dumps({word: str(i) for i, word in enumerate(WORDS)}).encode()),
        ("a.pkl", pickle.dumps(WORDS, 0)),
        ("a.txt", "".join(f"{word}\t{WORDS.index(word)}\n" for word in sorted(WORDS)).encode()),
        ("a.txt", "".join(f"{WORDS.index(word)} {word}\n" for word in sorted(WORDS)).encode()),
        ("a.txt", "".join(f"{word} {99 - i}\r\n" for i, word in enumerate(WORDS)).encode()),
    ],
    ids="list map inverse quoted pickle ids-after ids-before counts".split(),
)
def test_the_usual_lists_are_read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_word_list(tmp_path / name, None).words == WORDS


def test_labels_are_taken_only_where_one_list_fits(bare, cli):
    (bare.parent / "labels.txt").write_text("class 1\nclass 2\nclass 0\n")
    assert textcnn_v1.load(bare).labels == ["class 1", "class 2", "class 0"]
    (bare.parent / "id2label.json").write_text('{"1": "b", "0": "a", "2": "c"}')
    result = cli("inspect", bare, "--json")
    assert result.json["labels"] == ["0", "1", "2"] and "Choose one with --labels" in result.err


def test_a_table_of_labels_needs_their_ids(tmp_path):
    (path := tmp_path / "names.tsv").write_text("good\t1\nbad\t0\n")
    assert textcnn_v1.load(GOLDEN / "britz", labels=path).labels == ["bad", "good"]
    path.write_text("good\t70\nbad\t30\n")
    with pytest.raises(TextCNNError, match="not a label and its id"):
        textcnn_v1.load(GOLDEN / "britz", labels=path)


def test_inspect_tells_where_each_rule_came_from(cli, britz_run):
    rules = cli("inspect", FORMS / "estimator", "--pad", "end", "--json").json["text_rules"]
    assert rules["pad"] == {"value": "end", "origin": "your option"}
    assert rules["unknown_id"] == {"value": 1, "origin": "the words in vocab.txt"}
    assert rules["cut"]["value"] is None
    assert "the britz family" in cli("inspect", GOLDEN / "britz").out
    assert cli("inspect", britz_run, "--json").json["text_rules"]["unknown_id"]["value"] == 0


@pytest.mark.parametrize(
    "option",
    [{"pad": "left"}, {"unknown_id": 156}, {"unknown_id": "none"}, {"tokenizer": "jieba"}]
    + [{"length": 9}, {"case": "keep"}, {"padding": "end"}],
)
def test_a_wrong_option_is_named(option):
    with pytest.raises(TextCNNError, match=next(iter(option))):
        textcnn_v1.load(GOLDEN / "britz", **option)


def test_a_python_tokenizer_is_used_and_asked_for_again(tmp_path):
    def split(text):
        return iter(text.split("/"))

    model = textcnn_v1.load(GOLDEN / "britz", tokenizer=split)
    assert model.encode(["warm/Warm/'s"])[0, :4].tolist() == [4, 0, 2, 0]
    texts, labels, run = ["warm/new one", "cast"] * 20, [1, 0] * 20, tmp_path / "run"
    for steps in (1, 2):
        textcnn_v1.train(texts, labels, run, init_from=model, steps=steps, resume=steps > 1)
    with pytest.raises(TextCNNError, match="tokenizer=function"):
        textcnn_v1.load(run).predict(["warm"])
    assert textcnn_v1.load(run, tokenizer=split).encode(["new one/warm"])[0, :2].tolist() == [
        156,
        4,
    ]
    with pytest.raises(TextCNNError, match="list of strings"):
        textcnn_v1.load(run, tokenizer=str.lower).predict(["warm"])


def test_an_export_keeps_the_rules_and_labels_that_were_given(tmp_path, cli):
    flags = "--tokenizer spaces --pad front --cut end --split-at / --labels a,b,c".split()
    text = ["--text", "Tasty/SOUP " + "the " * 11, "--text", "a/hotel", "--json"]
    for run, out in ((FORMS / "estimator", "foreign"), (FORMS / "britz-frozen", "rebuilt")):
        assert cli("export", run, *flags, "--format", "savedmodel", "--out", out).status == 0
        before, after = cli("predict", run, *flags, *text), cli("predict", out, *text)
        assert after.json_lines == before.json_lines and before.json_lines[1]["label"] in "abc"
        assert cli("inspect", out, "--json").json["text_rules"]["pad"]["origin"] == "your option"
    program = "import sys, textcnn_v1\nprint(*textcnn_v1.load(sys.argv[1]).predict(['a/hotel']), "
    program += "'tensorflow' in sys.modules)"
    printed = succeed(sys.executable, "-c", program, tmp_path / "rebuilt", cwd=ROOT).stdout
    assert printed.split() == [after.json_lines[1]["label"], "False"]
