"""What a lesson shows beside its code: the package's own source, and pictures of its numbers."""

import inspect
import io
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib
import numpy as np
import tensorflow.compat.v1 as tf
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from textcnn_v1.lessons.runner import Cell

# A picture brings its own paper, so that it reads alike on light and dark pages.
PAPER, INK, GREY, BLUE, ORANGE = "#fbfcfd", "#1f2933", "#8894a0", "#1f6fb5", "#c8500a"
PALE = "#d6e7f7"
UNIT = 0.3  # Inches: the height of a table's row.
LETTER = 0.33  # Units: room for a letter.


def source(function: Callable, first: str = "", last: str = "") -> Cell:
    """The function as it is installed, or its lines from the one with `first` to `last`'s."""
    lines = inspect.getsource(function).splitlines()
    start = next((i for i, line in enumerate(lines) if first in line), 0)
    end = next((i + 1 for i in range(start, len(lines)) if last and last in lines[i]), None)
    code, file = textwrap.dedent("\n".join(lines[start:end])), function.__module__.replace(".", "/")
    return Cell("text", f"```python\n# From {file}.py\n{code}\n```")


class Table(NamedTuple):
    title: str
    values: ArrayLike  # A matrix.
    rows: Sequence[Any] = ()  # Their names.
    marks: Sequence[tuple[int, int, int, int]] = ()  # Frames: row, column, height and width.
    links: Sequence[tuple[int, int]] = ()  # Arrows: a row of the table before, and one of this.
    sign: str = ""  # It stands before the table.


def tables(caption: str, *lines: Sequence[Table]) -> Cell:
    """Lines of matrices, shaded by value."""
    axes, top = _canvas(), 0.0
    for line in lines:
        height, right, before = max(len(np.asarray(t.values)) for t in line), -2.4, 0.0
        for table in line:
            values = np.asarray(table.values)
            names = LETTER * max((len(str(name)) + 1 for name in table.rows), default=0)
            x, y = right + 2.4 + names, top - (height - len(values)) / 2
            _text(axes, right + 1.2, top - height / 2, table.sign, size=15)
            for old, new in table.links:
                _arrow(axes, (right + 0.1, before - old - 0.5), (x - names - 0.1, y - new - 0.5))
            right, before = _table(axes, x, y, table), y
        top -= height + 2.4
    return _picture(caption, _fitted(axes))


def _table(axes: Axes, x: float, y: float, table: Table) -> float:
    """Draw down and right from x, y. Returns the right edge."""
    values = np.asarray(table.values)
    wide, digits = (1.0, "d") if values.dtype.kind == "i" else (1.5, "z.2f")
    shades = matplotlib.colormaps["RdBu"](0.5 + 0.27 * values / (np.abs(values).max() or 1))
    for (row, column), value in np.ndenumerate(values):
        corner = x + column * wide, y - row - 1
        axes.add_patch(Rectangle(corner, wide, 1, fc=shades[row, column], ec=GREY, lw=0.5))
        _text(axes, corner[0] + wide / 2, corner[1] + 0.5, f"{value:{digits}}", size=9)
    for row, name in enumerate(table.rows):
        _text(axes, x - 0.2, y - row - 0.5, name, ha="right")
    for row, column, high, long in table.marks:
        corner = x + column * wide, y - row - high
        axes.add_patch(Rectangle(corner, long * wide, high, fill=False, ec=ORANGE, lw=2.2))
    _text(axes, x + values.shape[1] * wide / 2, y + 0.3, table.title, va="bottom", weight="bold")
    return x + values.shape[1] * wide


def fetches(caption: str, session: tf.Session, *tensors: tf.Tensor) -> Cell:
    """The session's graph once for each fetch, with the values of the operations that it needs."""
    axes, ops = _canvas(), session.graph.get_operations()
    inputs = {op.name: [tensor.op.name for tensor in op.inputs] for op in ops}
    for number, tensor in enumerate(tensors):
        needed = [tensor.op.name]
        for name in needed:  # It grows as we go.
            needed += inputs[name]
        values = {name: f"{name} = {session.run(f'{name}:0')}" for name in needed}
        _diagram(axes, 13.5 * number, inputs, values, wide=3.8)
        _text(axes, 13.5 * number, 1.5, f"session.run({tensor.op.name})", weight="bold")
    return _picture(caption, _fitted(axes))


def scopes(caption: str, graph_def: tf.GraphDef) -> Cell:
    """A box for each outermost scope, as TensorBoard first shows a graph."""
    inputs: dict[str, list[str]] = {}
    for node in graph_def.node:
        scope, *sources = (name.lstrip("^").split("/")[0] for name in (node.name, *node.input))
        inputs[scope] = sorted({*inputs.get(scope, ()), *sources} - {scope})
    layers = inputs.keys() - {node.name for node in graph_def.node if "Placeholder" in node.op}
    inputs = dict(sorted(inputs.items()))
    _diagram(axes := _canvas(), 0, inputs, {name: name for name in layers}, wide=5.2)
    return _picture(caption, _fitted(axes))


def _diagram(
    axes: Axes, x: float, inputs: Mapping[str, Collection[str]], lit: Mapping[str, str], wide: float
) -> None:
    """Each name stands below its readers. Those in `lit` are coloured, and have that text."""

    @cache
    def depth(name: str) -> int:
        return max((depth(reader) + 1 for reader in inputs if name in inputs[reader]), default=0)

    places = {}
    for name in inputs:
        row = [other for other in inputs if depth(other) == depth(name)]
        places[name] = x + (row.index(name) - (len(row) - 1) / 2) * (wide + 0.5), -2.3 * depth(name)
    for name, (across, up) in places.items():
        _box(axes, across - wide / 2, up - 0.55, wide, 1.1, lit.get(name, name), name in lit)
        for start, below in (places[other] for other in inputs[name]):
            end = across + (start - across) / 5, up - 0.55
            _arrow(axes, (start, below + 0.55), end, BLUE if name in lit else GREY)


def checkpoint(caption: str, prefix: str) -> Cell:
    """A checkpoint's files, and what each holds."""
    axes, path = _canvas(), Path(prefix)
    state = tf.train.get_checkpoint_state(str(path.parent)).model_checkpoint_path
    variables = tf.train.list_variables(prefix)
    data, index, meta = sorted(path.parent.glob(f"{path.name}.*"))
    nodes = tf.MetaGraphDef.FromString(meta.read_bytes()).graph_def.node
    holes = [node.name for node in nodes if node.op == "Placeholder"]
    _box(axes, 9, 2.6, 9, 1.1, f"checkpoint: the latest is {Path(state).name}", False)
    _box(axes, 0, -1.1 * len(variables), 7, 1.1 * len(variables), "", True)
    ends = [*holes, "\N{DOWNWARDS ARROW}", "operations,", "but no weights"]
    _text(axes, 3.5, -0.55 * len(variables), "\n".join(ends), linespacing=1.6)
    for row, (name, shape) in enumerate(variables):
        y, start = -1.1 * (row + 1), tf.train.load_variable(prefix, name).ravel()[:2]
        _box(axes, 8, y, 10, 1.1, f"{name}  {shape}", True)
        _box(axes, 19.5, y, 8.5, 1.1, "  ".join(f"{x:z.2f}" for x in start) + "  ...", True)
        _arrow(axes, (18, y + 0.55), (19.5, y + 0.55))
    for x, file in ((3.5, meta), (13, index), (23.75, data)):
        _text(axes, x, 0.55, file.name, weight="bold")
        _arrow(axes, (13 + (x - 13) / 3, 2.6), (x, 1.1), GREY)
    return _picture(caption, _fitted(axes))


def curves(caption: str, x: ArrayLike, lines: Mapping[str, ArrayLike], **style: Any) -> Cell:
    """`style` goes to `Axes.set`. The lines differ in dashes as well as in colour."""
    axes = Figure((6.4, 3.2), layout="constrained").subplots()
    looks = (BLUE, "-"), (ORANGE, "--"), (INK, ":")
    for (name, y), (colour, dashes) in zip(lines.items(), looks, strict=False):
        axes.plot(x, y, color=colour, linestyle=dashes, label=name)
    axes.set(facecolor=PAPER, **style)
    axes.spines[["top", "right"]].set_visible(False)
    if len(lines) > 1:
        axes.legend(frameon=False)
    return _picture(caption, axes)


def _canvas() -> Axes:
    axes = Figure().add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    return axes


def _fitted(axes: Axes) -> Axes:
    """Size the figure to the boxes on it."""
    left, bottom, width, height = axes.dataLim.bounds
    axes.set(xlim=(left, left + width), ylim=(bottom, bottom + height))
    axes.figure.set(size_inches=(width * UNIT, height * UNIT))
    return axes


def _text(axes: Axes, x: float, y: float, text: Any, **style: Any) -> None:
    style = {"ha": "center", "va": "center", "color": INK} | style
    axes.text(x, y, str(text), **style)


def _box(axes: Axes, x: float, y: float, wide: float, high: float, text: str, lit: bool) -> None:
    fill, edge = (PALE, BLUE) if lit else (PAPER, GREY)
    axes.add_patch(Rectangle((x, y), wide, high, fc=fill, ec=edge, clip_on=False))
    _text(axes, x + wide / 2, y + high / 2, text)


def _arrow(axes: Axes, start: Any, end: Any, colour: str = BLUE) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style, annotation_clip=False)


def _picture(caption: str, axes: Axes) -> Cell:
    # Text stays text, and the same picture gives the same bytes.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), io.StringIO() as svg:
        page: dict = {"facecolor": PAPER, "bbox_inches": "tight", "pad_inches": 0.2}
        axes.figure.figure.savefig(svg, format="svg", metadata={"Date": None}, **page)
        return Cell("picture", caption, svg.getvalue())
