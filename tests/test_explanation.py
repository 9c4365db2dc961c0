import sys
from dataclasses import replace

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import textcnn_v1
from tests.shared import GOLDEN, TINY
from textcnn_v1.data.offsets import offsets
from textcnn_v1.data.tokens import FUNCTION, TOKENIZERS
from textcnn_v1.data.vocabulary import Vocabulary

TEXTS = ["the staff were wonderful but the room was dirty", "", "qqq", "good " * 500]


@pytest.mark.parametrize("preset", ["default", "britz", "kim"])
def test_contributions_and_bias_sum_to_the_logit(sample, preset):
    model = textcnn_v1.train(*sample, preset=preset, steps=30, **TINY)
    logits = model.logits(model.encode(TEXTS))[:, 1]
    for found, logit in zip(model.explain(TEXTS, "positive"), logits, strict=True):
        total = sum(phrase.contribution for phrase in found.phrases) + found.bias
        assert found.exact and total == pytest.approx(logit, abs=1e-5)
        assert sum(value for _, value in found.account(2)) == pytest.approx(logit, abs=1e-5)


def test_the_deciding_words_stand_out(default_run):
    (found,) = textcnn_v1.load(default_run).explain(
        ["it was wonderful and it was awful"], "positive"
    )
    ranking = [token for _, token in sorted(zip(found.token_scores, found.tokens, strict=True))]
    assert (ranking[0], ranking[-1]) == ("awful", "wonderful")


@pytest.mark.parametrize(
    ("rules", "text", "typed"),
    [
        ("unicode", "DON’T Buy  the iPhone", ["DO", "N’T", "Buy", "the", "iPhone"]),
        ("unicode", "ＵＮkindly İs ß½", ["ＵＮ", "kind", "ly", "İs", "ß½", "½", "½"]),
        ("unicode", "un\u00adkind ΟΔΟΣ cafe\u0301", ["un", "kind", "ΟΔΟΣ", "cafe\u0301"]),
        ("unicode", "좋은영화 ﾊﾟﾝ 👩\u200d🔧", ["좋은", "영화", "ﾊﾟ", "ﾝ", *["👩\u200d🔧"] * 2]),
        ("kim", "Café (DON'T)?", ["Caf", "(", "DON'T", ")", "?"]),
        ("brightmart", " w1  ##w2\t \t w3", ["w1", "##w2", "w3"]),
    ],
)
def test_tokens_are_found_as_they_were_typed(rules, text, typed):
    words = ["<pad>", "<unk>", "un", "##kind", "##ly", "좋은", "##영화"]
    spans, unread = offsets(Vocabulary(words, rules, 9, 1, subwords=rules == "unicode"), text)
    assert [text[start:end] for start, end in spans] == typed and unread is None


@pytest.mark.parametrize(
    "rules",
    [
        {"tokenizer": "spaces", "lower": True, "split_at": "/"},
        {"tokenizer": FUNCTION, "function": lambda text: text.replace("/", " ").split()},
    ],
)
def test_a_legacy_models_tokens_are_found_too(rules):
    vocabulary = Vocabulary(["<pad>"], length=2, unknown_id=0, cut_front=True, **rules)
    assert offsets(vocabulary, "One Two/Three") == ([(4, 7), (8, 13)], (0, 4))


@example("a \t b c", "brightmart", False, False)
@given(st.text(max_size=12), st.sampled_from(list(TOKENIZERS)), st.booleans(), st.booleans())
def test_each_token_has_a_span_in_order(text, rules, front, drop):
    vocabulary = Vocabulary(["<pad>", "<unk>", "0"], rules, 3, None if drop else 1, 0, front)
    vocabulary = replace(vocabulary, function=str.split if rules == FUNCTION else None)
    spans, unread = offsets(vocabulary, text)
    assert len(spans) == sum(map(bool, vocabulary.tokens(text))) and spans == sorted(spans)
    assert bool(unread) == vocabulary.encode([text]).cut[0]


def test_the_text_comes_back_as_typed_with_its_unread_end(cli, tmp_path, default_run):
    room = textcnn_v1.load(default_run).vocabulary.room
    text = (read := "The  WONDERFUL" + " Food" * (room - 2)) + " was AWFUL"
    found = cli("explain", default_run, "--text", text, "--json").json
    assert found["unread"] == [len(read), len(text)] and found["offsets"][1] == [5, 14]
    assert all(text[slice(*p["offsets"])] == p["text"] for p in found["phrases"])
    assert "WONDERFUL" in found["phrases"][0]["text"]
    shown = cli("explain", default_run, "--text", text, "--html", "page.html").out
    assert f"{read} [unread: was AWFUL]" in shown
    assert '"not read"> was AWFUL</s>' in (tmp_path / "page.html").read_text()


def test_a_whole_set_shows_the_phrases_of_each_label(cli, default_run):
    texts = ["It was Wonderful", "the food was wonderful", "it was awful", "awful food", ""]
    found = textcnn_v1.load(default_run).top_phrases(texts, top=1)
    assert {k: (p.text, p.texts) for k, (p,) in found.items()} == {
        "negative": ("awful", 2),
        "positive": ("Wonderful", 2),
    }
    found = cli("explain", default_run, "sample", "--by-label", "--top", 3, "--json").json
    assert [len(phrases) for phrases in found.values()] == [3, 3]


def test_a_hidden_layer_is_called_approximate(cli):
    assert "approximate" in cli("explain", GOLDEN / "brightmart-bn", "--text", "a film").out


def test_text_stays_text_on_the_page_and_in_colour(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True)
    text = "<script>alert(1)</script> \x1b[2J film"
    result = cli("explain", GOLDEN / "brightmart-bn", "--text", text, "--html", "page.html")
    assert "\x1b[38;5;16" in result.out and "\x1b[2J" not in result.out
    page = (tmp_path / "page.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page and "://" not in page
