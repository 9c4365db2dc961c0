"""`train` and `load`: the two ways to get a model in Python."""

from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from textcnn_v1.classifier import Classifier
from textcnn_v1.data.arguments import as_examples
from textcnn_v1.data.examples import Dataset
from textcnn_v1.errors import TextCNNError, check_tensorflow
from textcnn_v1.legacy.hints import NO_HINTS, Hints
from textcnn_v1.loading import open_model

type AnyPath = str | PathLike[str]


def train(
    texts: Iterable[str],
    labels: Iterable[Any],
    out: AnyPath | None = None,
    *,
    dev: tuple[Iterable[str], Iterable[Any]] | None = None,
    resume: bool = False,
    init_from: AnyPath | Classifier | None = None,
    engine: str = "fast",
    network: Callable[[Any, Any], Any] | None = None,
    **settings: Any,
) -> Classifier:
    """Train, and return the model at its best dev score.

    `out` names a new run folder; without it nothing is written. `dev` is a pair of texts and
    labels; without it a tenth of the data is held out. `network(embedded, is_training)` takes the
    place of the convolutions. `settings` are `preset` and any of `textcnn_v1.config.Config`'s, such
    as `epochs`, `steps`, `seed` or `vectors`.
    """
    check_tensorflow("train")
    from textcnn_v1.runs.training import RunOptions, train_run

    if dev is not None and not (isinstance(dev, tuple | list) and len(dev) == 2):
        raise TextCNNError(f"`dev` must be a pair of texts and labels, not a {type(dev).__name__}.")
    dataset = Dataset(as_examples(texts, labels), as_examples(*dev) if dev else None)
    if init_from is None or isinstance(init_from, Classifier):
        source = init_from.stored if init_from else None
    else:
        source = open_model(_path(init_from))
    options = RunOptions(None if out is None else _path(out), resume, source, engine, network)
    return Classifier(train_run(dataset, settings, options).model, engine)


def load(
    run: AnyPath,
    *,
    vocab: AnyPath | None = None,
    labels: AnyPath | Sequence[str] | None = None,
    engine: str = "fast",
    **options: Any,
) -> Classifier:
    """Open a run or an export of ours, or a legacy model in any of its forms.

    For a legacy model, `vocab` names a vocabulary that lies elsewhere, and `labels` gives the
    classes' names in column order, or a file of them. `options` state what its files do not, such
    as `tokenizer`, `pad` or `output`: see `textcnn_v1.legacy.hints.Hints`.
    """
    if unknown := options.keys() - vars(NO_HINTS).keys():
        raise TextCNNError(f"There is no option called {min(unknown)!r}.")
    names = str(labels) if isinstance(labels, PathLike) else labels
    hints = Hints(None if vocab is None else _path(vocab), names, **options)
    return Classifier(open_model(_path(run), hints), engine)


def _path(path: AnyPath) -> Path:
    if not isinstance(path, str | PathLike) or "\0" in str(path):
        raise TextCNNError(f"{path!r:.60} is not a path.")
    return Path(path).expanduser()
