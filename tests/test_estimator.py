import inspect
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import textcnn_v1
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
    assert parameters - PRESETS["default"].as_dict().keys() == {"engine"}


def test_cross_validation_on_pandas_columns():
    table = pd.DataFrame({"text": TEXTS, "y": [10, 2, -1] * 15}, index=range(90, 0, -2))
    assert cross_val_score(TextCNNClassifier(**QUICK), table.text, table.y, cv=2).min() > 0.9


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
