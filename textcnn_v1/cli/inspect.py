"""Show a model's family, sizes, text rules, variables and faults, or trace a text through it."""

import argparse
from typing import Any

from textcnn_v1.cli import options
from textcnn_v1.cli.output import print_json, print_table, say

_SHOWN_OTHERWISE = ("text_rules", "variables", "faults", "rebuilt", "verified")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    parser.add_argument("--trace", metavar="TEXT", help="walk this text through the graph")


def run(args: argparse.Namespace) -> None:
    model = options.open_run(args, args.run)

    from textcnn_v1.inspection import describe, trace

    report = describe(model) if args.trace is None else trace(model, args.trace)
    if args.json:
        print_json(report)
    else:
        (_print_description if args.trace is None else _print_trace)(report)


def _figures(entry: dict[str, Any]) -> list[str]:
    return [entry["name"], str(entry["shape"]), f"{entry['min']:.4g}", f"{entry['max']:.4g}"]


def _print_description(report: dict[str, Any]) -> None:
    facts = {**report, "tokenizer": report["tokenizer"] or "none, so it takes ids and not text"}
    for key, value in facts.items():
        if key not in _SHOWN_OTHERWISE and value is not None:
            if isinstance(value, list | tuple):
                value = ", ".join(map(str, value[:20])) + (", ..." if value[20:] else "")
            shown = {True: "yes", False: "no"}[value] if isinstance(value, bool) else value
            say(f"{key.replace('_', ' '):<17}{shown}")
    say()
    if rules := report["text_rules"].items():
        rows = ([k, "?" if r["value"] is None else r["value"], r["origin"]] for k, r in rules)
        print_table(["text rule", "value", "from"], rows)
        say()
    print_table(["variable", "shape", "min", "max"], map(_figures, report["variables"]))
    say()
    for line in [f"Fault: {fault}" for fault in report["faults"]] or ["No faults found."]:
        say(line)


def _print_trace(report: dict[str, Any]) -> None:
    pairs = [(token, i) for token, i in zip(report["tokens"], report["ids"], strict=True) if token]
    say("tokens  " + " ".join(f"{token:<{len(str(i))}}" for token, i in pairs).rstrip())
    say("ids     " + " ".join(f"{i:<{len(token)}}" for token, i in pairs).rstrip())
    say(f"padded with id {report['pad_id']} to {len(report['ids'])}")
    say()
    rows = [[tensor["layer"], *_figures(tensor)] for tensor in report["tensors"]]
    print_table(["layer", "tensor", "shape", "min", "max"], rows)
    say()
    ranking = sorted(report["probabilities"].items(), key=lambda item: -item[1])[:20]
    print_table(["label", "probability"], [[label, f"{p:.1%}"] for label, p in ranking])
