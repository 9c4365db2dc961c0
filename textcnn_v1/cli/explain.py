"""Show the phrases for and against a text's label."""

import argparse
import os
import sys
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.destination import Destination
from textcnn_v1.cli.output import note, print_json, printable, say
from textcnn_v1.errors import TextCNNError

if TYPE_CHECKING:
    from textcnn_v1.explanation import Explanation

MOST_TEXTS = 10_000
# Backgrounds of the 256-colour palette, from faint to strong: blue for, orange against.
_SHADES = {True: (195, 153, 111), False: (230, 223, 215)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    reading.add_texts(parser)
    parser.add_argument(
        "--label", metavar="NAME", help="explain this label (default: the likeliest)"
    )
    parser.add_argument(
        "--top", type=options.count, default=5, metavar="N", help="phrases on each side (5)"
    )
    parser.add_argument(
        "--html", type=Path, metavar="FILE", help="also write a self-contained page"
    )


def run(args: argparse.Namespace) -> None:
    reading.check_texts(args)
    html = args.html and Destination(args.html, args)
    model = options.open_run(args, args.run)
    texts = list(islice(reading.texts(args, model.columns), MOST_TEXTS + 1))
    if len(texts) > MOST_TEXTS:
        raise TextCNNError(f"explain takes at most {MOST_TEXTS:,} texts at a time.")

    from textcnn_v1.cli.explain_page import page
    from textcnn_v1.explanation import explain

    explanations = explain(model, texts, args.label)
    for number, explanation in enumerate(explanations):
        if args.json:
            print_json(asdict(explanation))
        else:
            print(end="\n" if number else "")
            _print(explanation, args.top)
    if html:
        html.write_bytes(page(explanations, args.top).encode(errors="replace"))
        note(f"The page is {args.html}")


def _print(explanation: Explanation, top: int) -> None:
    say(f"{explanation.label} {explanation.probability:.1%}")
    print(*map(_coloured, explanation.tokens, explanation.strengths(), strict=True))
    for name, value in explanation.account(top):
        print(
            f"  {_coloured(f'{value:+7.3f}', value and value / abs(value) / 2)}  {printable(name)}"
        )
    say(f"  {explanation.logit:+7.3f}  = the logit")
    if not explanation.exact:
        say(explanation.CAVEAT)


def _coloured(text: str, strength: float) -> str:
    if abs(strength) < 0.1 or not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return printable(text)
    shade = _SHADES[strength > 0][min(int(abs(strength) * 3), 2)]
    return f"\x1b[38;5;16;48;5;{shade}m{printable(text)}\x1b[0m"
