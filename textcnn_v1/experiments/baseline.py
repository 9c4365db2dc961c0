"""The linear models that a network has to beat. Each labels a fold's test part, untuned."""

from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.tokens import tokenizer

_TOKEN = r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+|[^\w\s]"  # A Han character, a word, or a mark.


def tfidf(fold: Dataset) -> list[tuple[str, ...]]:
    """Logistic regression on words and word pairs."""
    tokens = tokenizer("unicode")
    words = _words(tokenizer=lambda text: list(tokens(text)), token_pattern=None)
    return _labelled(fold, words, LogisticRegression(alpha=0.1, solver="newton-cg"))


def svm(fold: Dataset) -> list[tuple[str, ...]]:
    """A class-balanced SVM that also has character 2- to 5-grams."""
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    features = make_union(_words(token_pattern=_TOKEN), ngrams)
    return _labelled(fold, features, LinearSVC(C=0.5, class_weight="balanced", random_state=0))


def _words(**options: Any) -> TfidfVectorizer:
    return TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, **options)


def _labelled(fold: Dataset, features: Any, linear: Any) -> list[tuple[str, ...]]:
    assert fold.test is not None
    train, texts = fold.train, fold.test.texts
    if not (train.multi_label or fold.test.multi_label):
        model = make_pipeline(features, linear).fit(train.texts, [name for (name,) in train.labels])
        return [(name,) for name in model.predict(texts).tolist()]
    columns = MultiLabelBinarizer()
    model = make_pipeline(features, OneVsRestClassifier(linear))
    return columns.inverse_transform(
        model.fit(train.texts, columns.fit_transform(train.labels)).predict(texts)
    )
