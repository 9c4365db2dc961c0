"""The training step and prediction: against other frameworks, and across sizes."""

from itertools import product
from statistics import median

import numpy as np
from races import Work, race

from textcnn_v1.cli.output import print_table
from textcnn_v1.config import PRESETS, Sized
from textcnn_v1.data.named import load_named
from textcnn_v1.data.prepare import prepare

TF1 = "TensorFlow 1.15"


def named_ids(preset: str, tiny: bool, name: str = "mr") -> tuple[Sized, np.ndarray]:
    config = PRESETS[preset].changed(embedding_size=4, num_filters=2) if tiny else PRESETS[preset]
    data = prepare(load_named("sample" if tiny else name), config)
    return data.config, np.random.default_rng(0).permutation(data.train.ids)


def zipf_ids(texts: int, length: int, vocab_size: int) -> np.ndarray:
    chances = 1 / np.arange(1, vocab_size)
    words = np.random.default_rng(0).choice(
        vocab_size - 1, (texts, length), p=chances / chances.sum()
    )
    return (words + 1).astype(np.int32)


def distinct_texts(ids: np.ndarray, count: int) -> np.ndarray:
    """Texts of a set's lengths, whose words are drawn anew with its frequencies."""
    random = np.random.default_rng(0)
    rows = random.choice(ids[(ids > 0).sum(axis=1) > 4], count)
    return np.where(rows > 0, random.choice(ids[ids > 0], rows.shape), 0)


def peers(tiny: bool) -> None:
    (britz, ids), (brightmart, long_ids) = named_ids("britz", tiny), named_ids("brightmart", tiny)
    unpadded = britz.changed(sequence_length=400, vocab_size=50_000)
    races = {
        "`britz` step on MR": (
            Work("step", britz, ids[: 64 * 40], 64),
            ["literal", TF1, "Keras", "Keras, XLA", "PyTorch"],
        ),
        "`brightmart` step on MR": (Work("step", brightmart, long_ids[: 64 * 8], 64), [TF1]),
        "step on unpadded 400-token texts": (
            Work("step", unpadded, zipf_ids(64 * 6, 400, 50_000), 64),
            [TF1],
        ),
    }
    _print_races(races, tiny)


def prediction(tiny: bool) -> None:
    races, others = {}, [TF1, "onnxruntime"]
    for name in ["mr"] if tiny else ["mr", "trec"]:
        britz, ids = named_ids("britz", tiny, name)
        many = Work("predict", britz, distinct_texts(ids, count := 100 if tiny else 100_000), count)
        races[f"{name.upper()}: {count:,} texts, ids to logits"] = many, others
        races[f"{name.upper()}: one text, model loaded"] = (
            Work("predict", britz, ids[:1000], 1),
            others,
        )
    _print_races(races, tiny)


def _print_races(races: dict[str, tuple[Work, list[str]]], tiny: bool) -> None:
    rows = []
    for title, (work, others) in list(races.items())[: 1 if tiny else None]:
        names = [
            "fast",
            *(name for name in others if name in ("literal", "onnxruntime") or not tiny),
        ]
        results = race(work, names, rounds=1 if tiny else 3 if work.batch_size > 64 else 5)
        for name, times in results.items():
            low, high = (_milliseconds(pick(times)) for pick in (min, max))
            ratio = median(times) / median(results["fast"])
            figures = [_milliseconds(median(times)), f"{low} to {high}", f"{ratio:.1f}×"]
            rows.append([title if name == "fast" else "", name, *figures])
    print_table(["work", "contender", "median ms", "range", "against fast"], rows)


def sizes(tiny: bool) -> None:
    britz, ids = named_ids("britz", tiny)
    cases = {f"batch {size:,}": (britz, size) for size in (1, 1024)}
    cases["vocabulary 500,000"] = (britz.changed(vocab_size=500_000), 64)
    cases["1,000 classes"] = (britz.changed(num_classes=1000), 64)
    rows = []
    for title, (config, size) in list(cases.items())[: 1 if tiny else None]:
        row = [title]
        for kind, onednn in product(("step", "predict"), [False] if tiny else [False, True]):
            calls = {1: 100, 64: 6, 1024: 2}[size]
            results = race(
                Work(kind, config, ids[: size * calls], size), ["fast", "literal"], 3, onednn
            )
            row.append(f"{median(results['literal']) / median(results['fast']):.2f}×")
        rows.append(row)
    columns = (
        ["step", "predict"] if tiny else ["step", "step, oneDNN", "predict", "predict, oneDNN"]
    )
    print_table(["literal against fast", *columns], rows)


def _milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{0 if seconds > 0.1 else 1 if seconds > 0.002 else 3}f}"
