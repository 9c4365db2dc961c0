import sys

import pytest

import textcnn_v1
from tests.shared import GOLDEN, TINY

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
