import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import textcnn_v1
from tests.shared import only_in_ci
from textcnn_v1 import TextCNNClassifier, TextCNNError
from textcnn_v1.config import PRESETS

TEXTS = [f"{word} thing {n}" for n in range(15) for word in ("good", "bad", "odd")]
QUICK = {
    "steps": 60,
    "embedding_size": 8,
    "num_filters": 8,
    "learning_rate": 0.02,
    "word_dropout": 0,
}


def test_its_parameters_are_settings():
    parameters = inspect.signature(TextCNNClassifier).parameters.keys()
    assert parameters - PRESETS["default"].as_dict().keys() == {
        "engine",
        "random_state",
        "class_weight",
    }


def test_cross_validation_on_pandas_columns():
    table = pd.DataFrame({"text": TEXTS, "y": [10, 2, -1] * 15}, index=range(90, 0, -2))
    assert cross_val_score(TextCNNClassifier(**QUICK), table.text, table.y, cv=2).min() > 0.9


@only_in_ci
def test_grid_search_in_a_pipeline_and_pickling():
    pipeline = make_pipeline(FunctionTransformer(np.char.lower), TextCNNClassifier(**QUICK))
    grid = {"textcnnclassifier__learning_rate": [0.0, 0.02]}
    search = GridSearchCV(pipeline, grid, cv=2).fit(np.array(TEXTS), [10, 2, -1] * 15)
    assert search.best_params_ == {"textcnnclassifier__learning_rate": 0.02}
    copy = pickle.loads(pickle.dumps(search))
    assert copy.predict(["BAD thing", "odd thing"]).tolist() == [2, -1]
    assert (copy.predict_proba(TEXTS) == search.predict_proba(TEXTS)).all()


def test_a_multi_label_matrix():
    y = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 0]] * 15)
    assert (TextCNNClassifier(**QUICK).fit(TEXTS, y).predict(TEXTS[:3]) == y[:3]).all()


def test_threads_share_a_model_until_it_is_closed(default_run, sample):
    texts = sample[0][:200]
    with textcnn_v1.load(default_run) as model, ThreadPoolExecutor(8) as pool:
        apart = np.concatenate(list(pool.map(lambda text: model.predict_proba([text]), texts)))
        np.testing.assert_allclose(apart, model.predict_proba(texts), atol=1e-6)
    with pytest.raises(TextCNNError, match="closed"):
        model.predict(texts)


def test_random_state_is_the_seed():
    y, settings = [0, 1, 2] * 15, QUICK | {"steps": 2}
    a, b, other = (
        TextCNNClassifier(**settings, **more).fit(TEXTS, y).predict_proba(TEXTS)
        for more in ({"seed": 3}, {"random_state": 3}, {"random_state": np.random.RandomState(0)})
    )
    assert (a == b).all() and (a != other).any()


@pytest.mark.parametrize("winner", ["a", "b"])
@pytest.mark.parametrize("by", ["class", "sample"])
def test_weights_decide_texts_that_have_both_labels(by, winner):
    texts, y = TEXTS * 2, np.repeat(["a", "b"], 45)
    estimator = TextCNNClassifier(**QUICK, class_weight={winner: 9} if by == "class" else None)
    estimator.fit(texts, y, np.where(y == winner, 9, 1) if by == "sample" else None)
    assert estimator.predict_proba(TEXTS)[:, "ab".index(winner)].mean() == pytest.approx(
        0.9, abs=0.07
    )


def test_a_weight_of_zero_leaves_a_text_out():
    estimator, y = TextCNNClassifier(**QUICK | {"steps": 2}), [0, 1, 2] * 15
    weighted = clone(estimator).fit([*TEXTS, "bad new"], [*y, 0], [2] * 45 + [0])
    assert (weighted.predict_proba(TEXTS) == estimator.fit(TEXTS, y).predict_proba(TEXTS)).all()


@pytest.mark.parametrize("rows", [["x", "y", "y"], [5, 6, 7], [[1, 1], [0, 1], [1, 0]]], ids=str)
def test_scores_agree_with_predictions(rows):
    y = np.array(rows * 15)
    estimator = TextCNNClassifier(**QUICK).fit(TEXTS, y)
    chances, scores = estimator.predict_proba(TEXTS), estimator.decision_function(TEXTS)
    np.testing.assert_allclose(np.exp(estimator.predict_log_proba(TEXTS)), chances, atol=1e-6)
    if y.ndim == 2:
        assert ((scores > 0) == estimator.predict(TEXTS)).all()
    else:
        columns = scores.argmax(1) if scores.ndim == 2 else (scores > 0).astype(int)
        assert (estimator.classes_[columns] == estimator.predict(TEXTS)).all()
    assert get_scorer("roc_auc_ovr" if 5 in rows else "roc_auc")(estimator, TEXTS, y) > 0.95


def test_a_failed_refit_changes_nothing():
    estimator = TextCNNClassifier(**QUICK).fit(TEXTS, [10, 2, -1] * 15)
    with pytest.raises(TextCNNError, match="only one label"):
        estimator.fit(TEXTS, ["same"] * 45)
    assert estimator.predict(TEXTS[:3]).tolist() == [10, 2, -1]
