"""The blog's facts and its one accuracy, on Britz's own split of MR."""

from statistics import fmean, stdev
from typing import Any

import numpy as np

from textcnn_v1.config import PRESETS, preset_config
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.pipelines import PIPELINES
from textcnn_v1.data.prepare import prepare
from textcnn_v1.data.splits import dev_rows, train_rows
from textcnn_v1.experiments.published import BLOG_ACCURACY, BLOG_LENGTH, BLOG_VOCABULARY
from textcnn_v1.experiments.sweep import Fold, Sweep
from textcnn_v1.graph.sessions import new_graph
from textcnn_v1.model import TextCNN
from textcnn_v1.plots import new_figure

STEPS = 3000
RECIPES: dict[str, dict[str, Any]] = {
    "britz-2015": {"preset": "britz-2015"},
    "britz, L2 0": {"preset": "britz", "steps": STEPS},
    "britz, L2 0.1": {"preset": "britz", "steps": STEPS, "l2": 0.1},
    "britz, L2 1.0": {"preset": "britz", "steps": STEPS, "l2": 1.0},
    "blog-bn": {"preset": "blog-bn", "steps": STEPS},
    "default": {"preset": "default"},
}


def blog_facts(mr: Dataset) -> list[dict[str, Any]]:
    """What the posts state, beside what our pipeline and our literal graph give."""
    config = prepare(mr, PRESETS["britz"]).config  # It notes the texts on both sides.
    with new_graph().as_default():
        net = TextCNN(config=config)
    shapes = [("embedded batch", "[?, 56, 128]", net.embedded_chars)]
    shapes += [("with a channel", "[?, 56, 128, 1]", net.embedded_chars_expanded)]
    for width, stated in ((3, "[?, 54, 1, 128]"), (4, "[?, 53, 1, 128]"), (5, "[?, 52, 1, 128]")):
        shapes += [(f"convolution, width {width}", stated, net.layers[f"conv-{width}"])]
        shapes += [(f"pooled, width {width}", "[?, 1, 1, 128]", net.layers[f"pool-{width}"])]
    shapes += [("features", "[?, 384]", net.h_pool_flat), ("scores", "[?, 2]", net.scores)]
    facts = [
        ("vocabulary", BLOG_VOCABULARY, config.vocab_size),
        ("sequence length", BLOG_LENGTH, config.sequence_length),
        *(
            (name, stated, str(t.shape.as_list()).replace("None", "?"))
            for name, stated, t in shapes
        ),
    ]
    return [{"fact": fact, "stated": stated, "measured": found} for fact, stated, found in facts]


def blog_accuracies(mr: Dataset, sweep: Sweep, seeds: int) -> list[dict[str, Any]]:
    """In percent. The best step is picked on the very split that scores it; the last is not."""
    held = dev_rows(mr.train, PRESETS["britz"])
    train, dev = map(mr.train.take, (train_rows(len(mr.train), PRESETS["britz"], held), held))
    his_split = Dataset(train, dev, label_names=mr.label_names, source=mr.source)
    folds = []
    for name, settings in RECIPES.items():
        for seed in range(seeds):
            config = preset_config(**settings, seed=seed)
            dataset = mr if PIPELINES[config.pipeline].seed else his_split
            folds.append(Fold(f"{name}, seed {seed}", dataset, config))
    results = sweep.run(folds)
    return [_summary(name, results[i * seeds :][:seeds]) for i, name in enumerate(RECIPES)]


def _summary(recipe: str, runs: list[dict[str, Any]]) -> dict[str, Any]:
    summary = {"recipe": recipe, "cpu_seconds": sum(run["cpu_seconds"] for run in runs)}
    best = [100 * run["dev_accuracy"] for run in runs]
    last = [100 * run["dev_curve"][-1][1] for run in runs]
    for key, values in (("best", best), ("last", last)):
        summary |= {key: fmean(values), f"{key}_deviation": stdev(values) if runs[1:] else None}
    return {**summary, "published": BLOG_ACCURACY, "curves": [run["dev_curve"] for run in runs]}


def curves_figure(rows: list[dict[str, Any]]) -> Any:
    figure = new_figure(8, 4.5)
    axes = figure.subplots()
    for row in rows:
        shortest = min(map(len, row["curves"]))
        steps, values = np.array([curve[:shortest] for curve in row["curves"]]).transpose(2, 0, 1)
        (line,) = axes.plot(steps[0], 100 * values.mean(0), label=row["recipe"])
        band = (100 * values.min(0), 100 * values.max(0))
        axes.fill_between(steps[0], *band, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.axhline(BLOG_ACCURACY, color="black", linestyle=":", label="the blog's 76%")
    axes.set(xlabel="step", ylabel="dev accuracy, %", xscale="log")
    axes.set_title("MR, Britz's dev split: mean and range over the seeds")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return figure
