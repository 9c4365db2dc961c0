"""Run the blog's or Kim's experiments, and set our figures beside the published ones."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path
from statistics import fmean
from typing import Any

from textcnn_v1.cli import options
from textcnn_v1.cli.destination import Destination
from textcnn_v1.cli.output import note, print_json, print_table, say
from textcnn_v1.errors import TextCNNError
from textcnn_v1.experiments.published import KIM_VARIANTS, KIM_VECTORS, SETS, VARIANTS

BLOG_SEEDS = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", choices=("blog", "kim"), help="the blog post, or Kim's Table 2")
    blog = parser.add_argument_group("blog")
    blog.add_argument("--quick", action="store_true", help=f"one seed, not {BLOG_SEEDS}")
    blog.add_argument("--plot", type=Path, metavar="IMAGE", help="default: blog.png in --out")
    kim = parser.add_argument_group("kim")
    for flag, choices, usual in (("--sets", SETS, SETS), ("--variants", VARIANTS, KIM_VARIANTS)):
        kim.add_argument(
            flag,
            nargs="+",
            type=_some_of(choices),
            metavar="NAME",
            help=f"of {', '.join(choices)} (default: the first {len(usual)})",
        )
    kim.add_argument("--vectors", metavar="SOURCE", help="default: his GoogleNews word2vec")
    options.add_sweep(parser)


def _some_of(choices: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.lower().replace("cnn-", "").replace("sst-", "sst").split(",")
        if not set(names) <= set(choices):
            raise argparse.ArgumentTypeError(f"choose from {', '.join(choices)}, not {text!r}")
        return names

    return parse


def run(args: argparse.Namespace) -> None:
    others = {"blog": ("sets", "variants", "vectors"), "kim": ("quick", "plot")}[args.what]
    if given := [name for name in others if getattr(args, name)]:
        raise TextCNNError(f"reproduce {args.what} takes no --{given[0]}.")
    (_blog if args.what == "blog" else _kim)(args)


def _blog(args: argparse.Namespace) -> None:
    from textcnn_v1.data.named import load_named

    mr = load_named("mr")
    from textcnn_v1.experiments import blog
    from textcnn_v1.plots import image_format, render

    seeds, plot = 1 if args.quick else BLOG_SEEDS, args.plot or args.out / "blog.png"
    image_format(plot)
    image = Destination(plot, args)
    facts, rows = blog.blog_facts(mr), blog.blog_accuracies(mr, options.sweep(args), seeds)
    image.write_bytes(render(blog.curves_figure(rows), plot))
    note(f"The curves are in {plot}")
    if args.json:
        print_json({"facts": facts, "accuracies": rows, "plot": str(plot)})
        return

    def figure(row: dict[str, Any], key: str) -> str:
        spread = row[f"{key}_deviation"]
        return f"{row[key]:.1f}" + ("" if spread is None else f" ± {spread:.1f}")

    print_table(["fact", "stated", "measured"], [list(fact.values()) for fact in facts])
    say()
    print_table(
        ["recipe", "best step", "last step", "blog", "CPU minutes"],
        [
            [r["recipe"], figure(r, "best"), figure(r, "last"), r["published"], _minutes([r])]
            for r in rows
        ],
    )
    say()
    spread = f"mean ± standard deviation of {seeds} seeds" if seeds > 1 else "one seed"
    say(f"Dev accuracy in percent on Britz's split; {spread}.")
    say("That split also picks the best step, so the best-step figure is optimistic.")
    say(f"The last step is {blog.STEPS:,}; `britz-2015` has 200 epochs, and `default` stops early.")


def _kim(args: argparse.Namespace) -> None:
    from textcnn_v1.experiments.kim import reproduce_kim

    chosen = ((args.sets, SETS), (args.variants, KIM_VARIANTS))
    sets, variants = (list(dict.fromkeys(sum(given or [], []) or usual)) for given, usual in chosen)
    if args.vectors and not any(VARIANTS[variant].pretrained for variant in variants):
        raise TextCNNError("None of these --variants uses --vectors.")
    args.vectors = args.vectors or KIM_VECTORS
    cells = reproduce_kim(options.sweep(args), sets, variants, args.vectors)
    if args.json:
        print_json({"cells": cells})
        return

    def row(name: str, own: list[dict[str, Any]], key: str, style: str) -> list[str]:
        values = [cell[key] for cell in own]
        return [name, *(format(value, style) for value in (*values, fmean(values)))]

    rows = []
    for variant in variants:
        own = [cell for cell in cells if cell["variant"] == variant]
        ours = [f"{cell['accuracy']:.1f} ± {cell['standard_error']:.1f}" for cell in own]
        mean = fmean(cell["accuracy"] for cell in own)
        rows.append([f"**{variant}**", *ours, f"{mean:.1f}", _minutes(own)])
        rows.append([*row(f"Kim's {own[0]['against']}", own, "published", ".1f"), ""])
        rows.append([*row("difference", own, "difference", "+.1f"), ""])
        if own[0]["harvard"]:
            rows.append([*row("Harvard's CNN-rand", own, "harvard", ".1f"), ""])
    print_table(["", *(SETS[name] for name in sets), "mean", "CPU minutes"], rows)
    say()
    say("Test accuracy in percent ± its standard error.")
    shares = {SETS[cell["set"]]: cell["in_training"] for cell in cells}
    if listed := ", ".join(f"{name} {x:.1f}%" for name, x in shares.items() if x >= 0.05):
        say(f"Test texts that are also in training, as in the published protocol: {listed}.")
    if args.vectors != KIM_VECTORS and any(cell["vectors"] for cell in cells):
        say(f"Our vectors here are `{args.vectors}`, not the GoogleNews word2vec that Kim used.")


def _minutes(results: list[dict[str, Any]]) -> str:
    return f"{sum(result['cpu_seconds'] for result in results) / 60:.1f}"
