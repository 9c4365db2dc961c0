"""Compare a checkpoint's saved graph with ours, or two checkpoints, layer by layer."""

import argparse
import math
from pathlib import Path
from typing import Any

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.output import print_json, print_table, say
from textcnn_v1.errors import TextCNNError

MOST_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 the same, 1 different, 2 trouble."
    parser.add_argument("a", type=Path, metavar="A", help=options.RUN_HELP)
    parser.add_argument("b", type=Path, nargs="?", metavar="B", help="a second one")
    reading.add_texts(parser)
    parser.add_argument(
        "--tolerance",
        type=float,
        default=1e-5,
        metavar="X",
        help="the largest difference that counts as none; relative for values above 1 (1e-5)",
    )
    options.add_legacy(parser)


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.tolerance < math.inf:
        raise TextCNNError("--tolerance must be a number, 0 or more.")
    if args.text and not args.b:
        raise TextCNNError("Texts are for comparing two checkpoints. Name a second one.")
    if given := args.text or args.file:
        reading.check_texts(args)
    first = options.open_run(args, args.a)
    texts = reading.texts(args, first.columns) if given else None

    from textcnn_v1.comparison import compare_forms, compare_models

    if args.b:
        report = compare_models(first, options.open_run(args, args.b), args.tolerance, texts)
    else:
        report = compare_forms(first, args.tolerance)
    if args.json:
        print_json(report)
    else:
        (_print_models if args.b else _print_forms)(report)
        if report["first_divergence"]:
            say(f"The first layer that diverges is {report['first_divergence']}.")
        say(f"The same, to {args.tolerance:g}." if report["same"] else "They differ.")
    return 0 if report["same"] else 1


def _gap(value: float | None) -> str:
    if value is None:
        return "-"
    return "other shape, or NaN" if value == math.inf else f"{value:.1e}" if value else "0"


def _print_forms(report: dict[str, Any]) -> None:
    literal, fast = report["literal"]["layers"], report["fast"]["layers"]
    rows = [[layer, _gap(gap), _gap(fast.get(layer))] for layer, gap in literal.items()]
    print_table(["layer", "saved against literal", "saved against fast"], rows)
    say()


def _print_models(report: dict[str, Any]) -> None:
    settings = report["config"] | report["text_rules"] | report["training"]
    settings |= {"threshold": report["threshold"]} if report["threshold"] else {}
    settings |= {"labels": [", ".join(x) for x in report["labels"]]} if report["labels"] else {}
    words = report["vocabulary"]
    if settings:
        print_table(["setting", "A", "B"], [[key, *pair] for key, pair in settings.items()])
        say()
    kinds = {"only_in_a": "only in A", "only_in_b": "only in B", "other_id": "with another id"}
    for key, kind in kinds.items():
        if words and words[key]["count"]:
            say(f"Words {kind}: {words[key]['count']:,}, as in {' '.join(words[key]['words'][:8])}")
            say()

    rows = []
    for weight in report["weights"]:
        gap = _gap(weight["difference"]) if weight["a"] and weight["b"] else "missing"
        rows.append([weight["a"] or "-", weight["b"] or "-", gap, weight["at"] or ""])
    print_table(["weight in A", "weight in B", "difference", "largest at"], rows)
    say()
    print_table(["layer", "difference"], [[k, _gap(gap)] for k, gap in report["layers"].items()])
    say()
    if texts := report["texts"]:
        say(f"They agree on {texts['agreement']:.1%} of {texts['count']:,} texts.")
        if shown := texts["disagreements"][:MOST_SHOWN]:
            print_table(["A", "B", "text"], [[d["a"], d["b"], d["text"][:100]] for d in shown])
        say()
    if changed := report["changed_weights"]:
        say(f"Weights that differ: {', '.join(changed)}.")
