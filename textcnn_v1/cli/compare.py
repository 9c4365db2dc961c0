"""Compare two models, layer by layer or on labelled data; or a saved graph with ours."""

import argparse
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textcnn_v1.cli import options, reading
from textcnn_v1.cli.output import note, print_json, print_table, say
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import exists, is_file
from textcnn_v1.legacy.hints import NO_HINTS, Hints

if TYPE_CHECKING:
    from textcnn_v1.bundle import Bundle
    from textcnn_v1.data.examples import Examples

MOST_SHOWN = 20
SIGNIFICANT = 0.05


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "If FILE has labels, or is a set's name, both models are scored on it. "
        "Exit status: 0 the same, 1 different, 2 trouble."
    )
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
    if args.text and args.file:
        reading.check_texts(args)
    first = _open(args, args.a) if args.b else options.open_run(args, args.a)
    data = _data(args, first) if args.text or args.file else None

    from textcnn_v1.comparison import compare_forms, compare_models

    if args.b:
        report = compare_models(first, _open(args, args.b), args.tolerance, data)
    else:
        report = compare_forms(first, args.tolerance)
    if args.json:
        print_json(report)
    elif "p_value" in report:
        _print_scores(report)
    else:
        (_print_models if args.b else _print_forms)(report)
        if report["first_divergence"]:
            say(f"The first layer that diverges is {report['first_divergence']}.")
        say(f"The same, to {args.tolerance:g}." if report["same"] else "They differ.")
    return 0 if report["same"] else 1


def _open(args: argparse.Namespace, path: Path) -> Bundle:
    """Of two models, each takes only the options that it has need of."""
    if (hints := options.hints(args)) != NO_HINTS:
        with suppress(TextCNNError):
            plain = options.open_run(args, path, NO_HINTS)
            rest = Hints(vocab_encoding=hints.vocab_encoding) if plain.vocabulary else hints
            labels = None if plain.named else hints.labels
            hints = replace(rest, labels=labels, input=None, output=None)
            if hints == NO_HINTS:
                note(f"{path} needs none of the options for legacy models, and takes none.")
                return plain
    return options.open_run(args, path, hints)


def _data(args: argparse.Namespace, model: Bundle) -> Examples | Iterator[str]:
    """Labelled examples, as `eval` reads them; or else only texts."""
    from textcnn_v1.data.formats.opening import open_table
    from textcnn_v1.data.formats.table import LINES
    from textcnn_v1.data.named import load_data

    if args.text or args.file == "-":
        return reading.texts(args, model.columns)
    how = reading.read_options(args, model.columns)
    try:
        dataset = load_data([args.file], how)
    except TextCNNError as error:
        if not exists(args.file) or how.label_column or how.labels_from:
            raise
        texts = reading.texts(args, model.columns)
        if is_file(args.file) and open_table(Path(args.file), how, labelled=False).form != LINES:
            note(f"The models are not scored, since no labels could be read. {error}")
        return texts
    part, examples = list(dataset.parts().items())[-1]
    if part != "train":
        note(f"Scoring the {part} part of {dataset.source}.")
    return examples


def _print_scores(report: dict[str, Any]) -> None:
    wins = {side: report[f"only_{side}_right"] for side in "ab"}
    rows = [
        [side.upper(), *(f"{x:.1%}" for x in scores.values()), f"{wins[side]['count']:,}"]
        for side, scores in report["scores"].items()
    ]
    print_table(["model", "accuracy", "macro F1", "micro F1", "alone right"], rows)
    say()
    shown = [(side, t) for side in wins for t in wins[side]["texts"][: MOST_SHOWN // 4]]
    if rows := [[side.upper(), t["a"], t["b"], t["text"][:100]] for side, t in shown]:
        print_table(["right", "A", "B", "text"], rows)
        say()
    better = max(wins, key=lambda side: wins[side]["count"]).upper()
    clear = report["p_value"] < SIGNIFICANT
    verdict = f"{better} is better" if clear else "Neither is clearly better"
    say(f"{verdict} on these {report['texts']['count']:,} texts: p = {report['p_value']:.2g}.")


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
