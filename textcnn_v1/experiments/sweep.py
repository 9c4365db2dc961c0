"""Running many folds: in parallel, here or on a Dask cluster, and never twice."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypedDict

import joblib
import numpy as np
from msgspec import Meta
from threadpoolctl import threadpool_limits

from textcnn_v1 import __version__, metrics
from textcnn_v1.classifier import Classifier
from textcnn_v1.config import Config
from textcnn_v1.data.examples import Dataset, Examples
from textcnn_v1.data.pipelines import PIPELINES
from textcnn_v1.data.prepare import prepare
from textcnn_v1.data.splits import dev_rows
from textcnn_v1.data.tokens import tokenizer
from textcnn_v1.data.vectors import Found, read_entries, select
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import checked, exists, read_json, write_json
from textcnn_v1.runs.starts import Start
from textcnn_v1.runs.training import RunOptions, Training

log = logging.getLogger(__name__)

type Result = dict[str, Any]


class Scores(TypedDict):
    """What a result has if its fold has a test part."""

    examples: int
    accuracy: float
    macro_f1: float
    micro_f1: float


class Answers(TypedDict):
    """What it has if a network is scored on that part."""

    predicted: list[tuple[str, ...]]
    confidence: list[float]


class Curve(TypedDict):
    """What a result has if its fold trains a network."""

    steps: int
    best_step: int
    dev_accuracy: float
    dev_curve: Annotated[list[tuple[int, float]], Meta(min_length=1)]


@dataclass(frozen=True)
class Fold:
    """A unit of work."""

    name: str
    dataset: Dataset
    method: Config | Callable[[Dataset], list[tuple[str, ...]]]  # A network, or a baseline.
    by_row: bool = False  # Draw the dev part as the published protocols do, repeats or not.

    @property
    def config(self) -> Config | None:
        return self.method if isinstance(self.method, Config) else None

    def key(self) -> str:
        """Changes with anything that would change the result."""
        if self.config:
            method = repr(sorted(self.config.as_dict().items() - Config().as_dict().items()))
        else:
            method = getattr(self.method, "__name__", "")
        parts = [__version__, self.by_row, self.dataset.fingerprint(), method]
        if self.config and self.config.vectors and (file := Path(self.config.vectors)).is_file():
            parts.append(f"{file.stat().st_size} {file.stat().st_mtime_ns}")
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Sweep:
    folder: Path  # Where finished folds are kept.
    jobs: int = -1  # -1 is one for each core.
    scheduler: str | None = None
    engine: str = "fast"

    def run(self, folds: Sequence[Fold]) -> list[Result]:
        """Only this process reads and writes files; workers get arrays and return scores."""
        paths = [self.folder / f"{fold.key()}.json" for fold in folds]
        waiting = [i for i, path in enumerate(paths) if not exists(path)]
        if len(waiting) < len(folds):
            log.info(f"{len(folds) - len(waiting)} of {len(folds)} folds are in {self.folder}.")
        if waiting:
            vectors = _VectorCache([folds[i] for i in waiting])
            tasks = (self._task(i, folds[i], vectors) for i in waiting)
            with self._backend(), _quiet(prepare.__module__):
                parallel = joblib.Parallel(batch_size=1, return_as="generator_unordered")
                for done, (i, result) in enumerate(parallel(tasks), 1):
                    write_json(paths[i], {"name": folds[i].name, **result})
                    log.info(f"Finished {folds[i].name} ({done} of {len(waiting)}).")
        return list(map(_read_result, paths, folds, strict=True))

    def _task(self, index: int, fold: Fold, vectors: _VectorCache) -> Any:
        if fold.config is None:
            return joblib.delayed(_timed)(index, 0.0, _run_baseline, fold.method, fold.dataset)
        started = time.thread_time()
        by_row = fold.by_row and not fold.dataset.dev
        rows = dev_rows(fold.dataset.train, fold.config) if by_row else None
        data = prepare(fold.dataset, fold.config, dev_rows=rows, read=vectors.read)
        work = _run_network, Start(fold.config, data), fold.dataset.test, self.engine
        return joblib.delayed(_timed)(index, time.thread_time() - started, *work)

    @contextmanager
    def _backend(self) -> Iterator[None]:
        if self.scheduler is None:
            with joblib.parallel_config("loky", n_jobs=self.jobs, max_nbytes=None):
                yield
            return
        try:
            from distributed import Client

            client = Client(self.scheduler, timeout=15)
        except ImportError:
            raise TextCNNError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
        except (OSError, ValueError) as error:
            raise TextCNNError(f"No Dask scheduler answers at {self.scheduler}: {error}") from None
        with client, joblib.parallel_config("dask", n_jobs=-1):
            yield


def _read_result(path: Path, fold: Fold) -> Result:
    saved = read_json(path, dict[str, Any])
    result = {"cpu_seconds": checked(saved.get("cpu_seconds"), float, path)}
    result |= checked(saved, Scores, path) if fold.dataset.test else {}
    result |= checked(saved, Answers, path) if fold.dataset.test and fold.config else {}
    return result | (checked(saved, Curve, path) if fold.config else {})


def _timed(index: int, spent: float, work: Any, *arguments: Any) -> tuple[int, Result]:
    """`spent` is the CPU time that preparing the fold took."""
    started = time.process_time() - spent
    return index, {**work(*arguments), "cpu_seconds": time.process_time() - started}


def _run_baseline(method: Callable, fold: Dataset) -> Result:
    assert fold.test is not None
    with threadpool_limits(1):  # Or its CPU time would count idle threads.
        predicted = method(fold)
    report = metrics.report(fold.test.labels, predicted, sorted(fold.train.label_set()), False)
    return {key: report[key] for key in Scores.__annotations__}


def _run_network(start: Start, test: Examples | None, engine: str) -> Result:
    """On one thread, so that the numbers do not depend on how many folds run at once."""
    stored, history, _ = Training(start, RunOptions(engine=engine, threads=1)).in_memory()
    assert history.best is not None
    result: Result = {
        "steps": history.step,
        "best_step": history.best_step,
        "dev_accuracy": history.best.dev_accuracy,
        "dev_curve": [[e.step, e.dev_accuracy] for e in history.evaluations],
    }
    if test:
        with Classifier(stored, engine, threads=1) as model, _quiet(Classifier.__module__):
            report, result["predicted"], result["confidence"] = model.score(test)
        result |= {key: report[key] for key in Scores.__annotations__}
    return result


class _VectorCache:
    """Reads a vector file for all folds at once, and answers each as the file would have."""

    def __init__(self, folds: Sequence[Fold]) -> None:
        words: dict[str, set[str]] = {}
        extra = 0
        for fold in folds:
            if fold.config and (source := fold.config.vectors):
                pipeline, texts = PIPELINES[fold.config.pipeline], fold.dataset.train.texts
                vocabulary = pipeline.fit(fold.dataset, texts, fold.config)
                tokens = map(tokenizer(vocabulary.tokenizer), texts)
                words.setdefault(source, set()).update(vocabulary.words, *tokens)
                extra = max(extra, pipeline.extra_vectors)
        self.entries = {source: read_entries(source, words[source], extra) for source in words}

    def read(self, source: str, wanted: Collection[str], extra: int) -> Found:
        return select(self.entries[source], wanted, extra)


@contextmanager
def _quiet(name: str) -> Iterator[None]:
    """Each fold would give much the same notes."""
    logger = logging.getLogger(name)
    before = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(before)


def mean_and_error(results: Sequence[Result], key: str = "accuracy") -> tuple[float, float]:
    """The mean and its standard error: over the runs, or over the test texts of a single run."""
    values = np.array([result[key] for result in results])
    mean = float(values.mean())
    if len(values) == 1:
        return mean, (mean * (1 - mean) / results[0]["examples"]) ** 0.5
    return mean, float(values.std(ddof=1) / len(values) ** 0.5)


def paired(ours: Sequence[Result], others: Sequence[Result], keys: Sequence[str]) -> Result:
    """The others' mean scores over the same folds, and our lead with its 95% margin.

    Folds share training texts, so the variance is widened as by Nadeau and Bengio (2003).
    """
    from scipy.stats import t

    theirs, count = np.array([[result[key] for key in keys] for result in others]), len(others)
    gaps = np.array([[result[key] for key in keys] for result in ours]) - theirs
    errors = np.sqrt(gaps.var(axis=0, ddof=1) * (1 / count + 1 / (count - 1)))
    figures = (theirs.mean(0), gaps.mean(0), errors, errors * t.ppf(0.975, count - 1))
    means, *rest = (dict(zip(keys, row.tolist(), strict=True)) for row in figures)
    return means | dict(zip(("difference", "standard_error", "margin"), rest, strict=True))
