"""Show the phrases for and against a text's label, or those that most speak for each label."""

import argparse
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict
from html import escape
from itertools import islice, starmap
from pathlib import Path
from typing import TYPE_CHECKING

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.destination import Destination
from textcnn_v1.cli.output import note, print_json, print_table, printable, say
from textcnn_v1.errors import TextCNNError

if TYPE_CHECKING:
    from textcnn_v1.explanation import Explanation, TopPhrase

MOST_TEXTS = 10_000
# Backgrounds of the 256-colour palette, from faint to strong: blue for, orange against.
_SHADES = {True: (195, 153, 111), False: (230, 223, 215)}
_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>Why these labels</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
section { border-top: 1px solid #8886; margin-top: 1.5rem }
h2 { font-size: 1.1rem }
.text { font-size: 1.2rem; line-height: 1.9; white-space: pre-wrap }
span { padding: .1em 0; border-radius: .2em }
s { opacity: .55 }
td { padding: 0 .8rem 0 0 }
td:first-child { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap }
.bar { width: 8rem } .bar div { height: .7rem }
tfoot { font-weight: bold }
</style></head><body><h1>Why these labels</h1>
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    reading.add_texts(parser)
    parser.add_argument(
        "--label", metavar="NAME", help="explain this label (default: the likeliest)"
    )
    parser.add_argument(
        "--top",
        type=options.count,
        default=5,
        metavar="N",
        help="phrases on each side, or for each label (5)",
    )
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--by-label",
        action="store_true",
        help="the phrases that most speak for each label, in all the texts",
    )
    either.add_argument(
        "--html", type=Path, metavar="FILE", help="also write a self-contained page"
    )


def run(args: argparse.Namespace) -> None:
    reading.check_texts(args)
    html = args.html and Destination(args.html, args)
    model = options.open_run(args, args.run)
    stream = reading.texts(args, model.columns, model.labels)

    from textcnn_v1.explanation import explain, top_phrases

    if args.by_label:
        return _print_by_label(top_phrases(model, stream, args.label, args.top), args.json)
    if len(texts := list(islice(stream, MOST_TEXTS + 1))) > MOST_TEXTS:
        raise TextCNNError(f"explain shows at most {MOST_TEXTS:,} texts. --by-label sums up more.")
    explanations = explain(model, texts, args.label)
    if html:  # First, since a reader such as `head` may end the program while it prints.
        html.write_bytes(_page(explanations, args.top).encode(errors="replace"))
    for number, explanation in enumerate(explanations):
        if args.json:
            print_json(asdict(explanation))
        else:
            print(end="\n" if number else "")
            _print(explanation, args.top)
    if html:
        note(f"The page is {args.html}")


def _print_by_label(found: dict[str, list[TopPhrase]], as_json: bool) -> None:
    if as_json:
        return print_json({label: list(map(asdict, phrases)) for label, phrases in found.items()})
    rows = (
        ["" if rank else label, phrase.text, f"{phrase.texts:,}", f"{phrase.contribution:+.3f}"]
        for label, phrases in found.items()
        for rank, phrase in enumerate(phrases)
    )
    print_table(["label", "phrase", "texts", "mean contribution"], rows)


def _print(explanation: Explanation, top: int) -> None:
    say(f"{explanation.label} {explanation.probability:.1%}")
    print("".join(starmap(_coloured, explanation.stretches())))
    for name, value in explanation.account(top):
        print(
            f"  {_coloured(f'{value:+7.3f}', value and value / abs(value) / 2)}  {printable(name)}"
        )
    say(f"  {explanation.logit:+7.3f}  = the logit")
    if not explanation.exact:
        say(explanation.CAVEAT)


def _coloured(text: str, strength: float | None) -> str:
    if strength is None:
        return f" [unread: {printable(text.strip()[:200])}{'...' * (len(text) > 200)}] "
    if abs(strength) < 0.1 or not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return printable(text)
    shade = _SHADES[strength > 0][min(int(abs(strength) * 3), 2)]
    return f"\x1b[38;5;16;48;5;{shade}m{printable(text)}\x1b[0m"


def _page(explanations: Sequence[Explanation], top: int) -> str:
    """One HTML page that loads nothing and runs nothing."""
    legend = (
        f"<p>{_mark('Blue', 0.7)} speaks for the label, {_mark('orange', -0.7)} against it. "
        f"{_mark('Struck out', None)} is what did not fit, and was not read.</p>"
    )
    return _HEAD + legend + "".join(_section(e, top) for e in explanations) + "</body></html>\n"


def _section(explanation: Explanation, top: int) -> str:
    text = "".join(starmap(_mark, explanation.stretches()))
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


def _mark(text: str, strength: float | None) -> str:
    if not strength:
        return f'<s title="not read">{escape(text)}</s>' if strength is None else escape(text)
    return f'<span style="background: {_colour(strength)}">{escape(text)}</span>'


def _colour(strength: float) -> str:
    return f"rgb({'40 130 240' if strength > 0 else '245 130 20'} / {0.7 * abs(strength):.2f})"
