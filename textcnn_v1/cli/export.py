"""Write a model for TensorFlow 1.15, as a SavedModel, or in ONNX."""

import argparse
from pathlib import Path

from textcnn_v1.cli import options
from textcnn_v1.cli.output import print_json, say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_run(parser)
    parser.add_argument("--format", choices=("tf1", "savedmodel", "onnx"), required=True)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new folder")


def run(args: argparse.Namespace) -> None:
    model = options.open_run(args, args.run)

    from textcnn_v1.export import export

    export(model, args.format, args.out)
    if args.json:
        files = [p.relative_to(args.out).as_posix() for p in args.out.rglob("*") if p.is_file()]
        print_json({"out": str(args.out), "format": args.format, "files": sorted(files)})
    else:
        say(f"Wrote {args.out}")
