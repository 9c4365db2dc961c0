"""What a checkpoint holds, what is wrong with it, and what it does to one text."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from textcnn_v1 import metrics
from textcnn_v1.bundle import OURS, Bundle, Fit, Rule
from textcnn_v1.classifier import session_predictor
from textcnn_v1.config import INTERFACE, NETWORK
from textcnn_v1.runs.checkpoints import saved_variables

_MOVING = re.compile(r".*/(moving_mean|moving_variance|ExponentialMovingAverage)")
_ADAM_BETA2 = 0.999
STALE_SHARE = 0.05


def describe(model: Bundle) -> dict[str, Any]:
    config, saved = model.config, saved_variables(model)
    known = INTERFACE if model.fit is Fit.FOREIGN else NETWORK
    return {
        "checkpoint": str(model.prefix),
        "form": model.form,
        "family": model.family,
        "preset": model.settings.preset if model.family == OURS else None,
        "runs_on": model.fit.value,
        "rebuilt": model.rebuilt,
        "verified": model.fit is not Fit.UNVERIFIED,
        "step": model.step,
        **{key: getattr(config, key) for key in known},
        "labels": list(model.labels),
        "tokenizer": model.vocabulary and model.vocabulary.tokenizer,
        "text_rules": {name: asdict(rule) for name, rule in _rules(model).items()},
        "variables": [_summary(name, value) for name, value in saved.items()],
        "faults": list(_faults(model, saved)),
    }


def _rules(model: Bundle) -> dict[str, Rule]:
    own = model.vocabulary.rules() if model.vocabulary else {}
    return model.rules or {name: Rule(value, "its training") for name, value in own.items()}


def _summary(name: str, value: np.ndarray) -> dict[str, Any]:
    low, high = (float(value.min()), float(value.max())) if value.size else (math.nan, math.nan)
    return {"name": name, "shape": list(value.shape), "min": low, "max": high}


def _faults(model: Bundle, saved: Mapping[str, np.ndarray]) -> Iterator[str]:
    for name, value in saved.items():
        if bad := value.size - np.count_nonzero(np.isfinite(value)):
            yield f"{name} has NaN or infinity in {bad:,} of its {value.size:,} values."
    moving = {name: value for name, value in saved.items() if _MOVING.fullmatch(name)}
    untouched = [n for n, v in moving.items() if (v == n.endswith("variance")).all()]
    if untouched:
        yield (
            f"These moving statistics were never updated: {', '.join(untouched)}. Batch norm "
            "uses their initial values, so predictions differ from those in training."
        )
    elif (share := _initial_share(model, saved)) > STALE_SHARE:
        yield (
            f"The moving statistics are stale: {share:.0%} of each is still its initial value, so "
            "predictions differ from those in training. A few steps of train --init-from mend that."
        )
    if model.vocabulary_fault:
        yield model.vocabulary_fault
    if model.any_length:
        yield "Nothing records the sequence length. The one shown is a guess."


def _initial_share(model: Bundle, saved: Mapping[str, np.ndarray]) -> float:
    """Adam's `beta2_power` counts the steps, even where the step counter never moved."""
    if model.family == OURS or model.fit is Fit.FOREIGN or not model.config.batch_norm:
        return 0.0  # Our own training measures the statistics before each save.
    power = float(model.slots.get("beta2_power", 0))
    steps = math.log(power, _ADAM_BETA2) - 1 if 0 < power < 1 else math.inf
    share = model.settings.norm_decay**steps
    # A moving variance starts at 1, so it cannot lie below that share unless it was set anew.
    variances = [value.min() for name, value in saved.items() if name.endswith("moving_variance")]
    return share if min(variances) >= 0.99 * share else 0.0


def trace(model: Bundle, text: str) -> dict[str, Any]:
    """One text's way through the model's saved graph."""
    vocabulary = model.require_vocabulary()
    ids, cut, unknown = vocabulary.encode([text])
    vocabulary.note(1, cut.sum(), unknown.sum())
    with session_predictor(model) as predictor:
        tensors = {"ids": predictor.input_x, **predictor.tensors}
        values = {"ids": ids, **predictor.layers(ids)}
    chances = metrics.probabilities(values["logits"], model.config.multi_label)[0]
    return {
        "text": text,
        "tokens": vocabulary.tokens(text),
        "ids": ids[0].tolist(),
        "pad_id": vocabulary.pad_id,
        "tensors": [
            {"layer": layer, **_summary(tensor, values[layer])} for layer, tensor in tensors.items()
        ],
        "probabilities": dict(zip(model.labels, chances.tolist(), strict=True)),
    }
