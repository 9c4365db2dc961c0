"""Explanations as one HTML page that loads nothing and runs nothing."""

from collections.abc import Sequence
from html import escape

from textcnn_v1.explanation import Explanation

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Why these labels</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
section { border-top: 1px solid #8886; margin-top: 1.5rem }
h2 { font-size: 1.1rem }
.text { font-size: 1.2rem; line-height: 1.9 }
span { padding: .1em .2em; border-radius: .2em; unicode-bidi: isolate }
td { padding: 0 .8rem 0 0 }
td:first-child { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.bar { width: 8rem } .bar div { height: .7rem }
tfoot { font-weight: bold }
</style></head><body><h1>Why these labels</h1>
"""


def page(explanations: Sequence[Explanation], top: int) -> str:
    legend = (
        f"<p>{_mark('Blue', 0.7)} speaks for the label, {_mark('orange', -0.7)} against it.</p>"
    )
    return _HEAD + legend + "".join(_section(e, top) for e in explanations) + "</body></html>\n"


def _section(explanation: Explanation, top: int) -> str:
    text = " ".join(map(_mark, explanation.tokens, explanation.strengths(), strict=True))
    account = explanation.account(top)
    largest = max(abs(value) for _, value in account) or 1
    rows = "".join(
        f'<tr><td>{value:+.3f}</td><td class="bar"><div style="width: {abs(value) / largest:.0%}; '
        f'background: {_colour(1 if value > 0 else -1)}"></div></td>'
        f'<td dir="auto">{escape(name)}</td></tr>\n'
        for name, value in account
    )
    total = f"<tr><td>{explanation.logit:+.3f}</td><td></td><td>the logit</td></tr>"
    caveat = "" if explanation.exact else f"<p>{explanation.CAVEAT}</p>"
    return (
        f"<section><h2>{escape(explanation.label)}, {explanation.probability:.1%}</h2>\n"
        f'<p class="text" dir="auto">{text}</p>\n'
        f"<table><tbody>{rows}</tbody><tfoot>{total}</tfoot></table>{caveat}</section>\n"
    )


def _mark(text: str, strength: float) -> str:
    return f'<span style="background: {_colour(strength)}">{escape(text)}</span>'


def _colour(strength: float) -> str:
    return f"rgb({'40 130 240' if strength > 0 else '245 130 20'} / {0.7 * abs(strength):.2f})"
