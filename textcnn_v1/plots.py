"""Learning curves and confusion matrices, as image files."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import write_whole
from textcnn_v1.metrics import History

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN_LABELS = 50
# Of Matplotlib's others, PGF needs LaTeX and the rest are bare pixels.
FORMATS = "png svg svgz pdf eps ps jpg jpeg tif tiff webp gif".split()


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure  # Not pyplot, which has global state and wants a screen.

    return Figure((width, height), dpi=110, layout="constrained")


def image_format(path: Path) -> str:
    if (kind := path.suffix[1:].lower() or "png") not in FORMATS:
        raise TextCNNError(f"Cannot draw into {path}: name a .png, .svg or .pdf file.")
    return kind


def render(figure: Figure, path: Path) -> bytes:
    """The image, in the format that `path` names."""
    with io.BytesIO() as image, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format=image_format(path))
        return image.getvalue()


def save_figure(figure: Figure, path: Path) -> None:
    write_whole(path, render(figure, path))


def draw_curves(history: History, multi_label: bool, path: Path) -> None:
    figure = new_figure(9, 3.6)
    steps = [e.step for e in history.evaluations]
    marker = "." if len(steps) < 40 else None
    for axes, measure in zip(figure.subplots(1, 2), ("loss", "accuracy"), strict=True):
        for part in ("train", "dev"):
            values = [getattr(e, f"{part}_{measure}") for e in history.evaluations]
            axes.plot(steps, values, marker=marker, label=part)
        if multi_label and measure == "accuracy":
            scores = [e.dev_score for e in history.evaluations]
            axes.plot(steps, scores, marker=marker, label="dev micro F1")
        axes.axvline(history.best_step, color="grey", linestyle=":", label="best step")
        axes.set(xlabel="step", title=measure.capitalize())
        axes.grid(alpha=0.3)
    axes.legend()
    save_figure(figure, path)


def confusion_figure(report: Mapping[str, Any]) -> Figure:
    """Shaded by each row's share. Of many labels, the most common are drawn."""
    if report["confusion_matrix"] is None:
        raise TextCNNError("There are too many labels for a confusion matrix.")
    support = [report["per_class"][name]["support"] for name in report["labels"]]
    drawn = np.sort(np.argsort(np.negative(support), kind="stable")[:MOST_DRAWN_LABELS])
    rows = [report["labels"][i] for i in drawn]
    matrix = np.array(report["confusion_matrix"])
    columns: Sequence[str] = rows
    if matrix.ndim == 3:  # Multi-label: [[right no, wrong yes], [missed, found]] for each.
        columns = ("rightly absent", "wrongly given", "missed", "found")
        counts = matrix[drawn].reshape(-1, 4)
        totals = matrix[drawn].sum(axis=2).repeat(2, axis=1)
    else:
        counts, totals = matrix[np.ix_(drawn, drawn)], matrix[drawn].sum(axis=1, keepdims=True)
    shares = counts / np.maximum(totals, 1)

    figure = new_figure(*(3 + 0.4 * max(len(side), 4) for side in (columns, rows)))
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for (y, x), count in np.ndenumerate(counts):
        if count or len(rows) <= 10:
            colour = "white" if shares[y, x] > 0.55 else "black"
            axes.text(x, y, str(count), ha="center", va="center", color=colour, fontsize=9)
    _name_ticks(axes.set_xticks, columns, rotation=45, ha="right", rotation_mode="anchor")
    _name_ticks(axes.set_yticks, rows)
    title = f"Accuracy {report['accuracy']:.1%} on {report['examples']:,} examples"
    if len(rows) < len(support):
        title += f" (the {len(rows)} most common of {len(support):,} labels)"
    axes.set(xlabel="predicted", ylabel="true label", title=title)
    return figure


def _name_ticks(set_ticks: Any, names: Sequence[str], **style: Any) -> None:
    """In fonts that have the labels' script, where the computer has any."""
    from matplotlib.font_manager import fontManager, get_font

    fonts, missing = ["DejaVu Sans"], set(map(ord, "".join(names))) - set(range(0x250))
    for entry in fontManager.ttflist:
        usable = missing and not entry.name.startswith("Last Resort")
        if usable and (found := missing & get_font(entry.fname).get_charmap().keys()):
            fonts.append(entry.name)
            missing -= found
    # What no font has is written as its code, which at least tells labels apart.
    escapes = {code: f"\\u{code:04x}" for code in missing}
    shown = [name[:30].translate(escapes) for name in names]
    set_ticks(range(len(names)), shown, parse_math=False, fontfamily=fonts, **style)
