"""TF-IDF with logistic regression: the simple model that a network has to beat."""

from textcnn_v1 import metrics
from textcnn_v1.data.examples import Dataset
from textcnn_v1.data.tokens import tokenizer


def tfidf_report(fold: Dataset) -> dict:
    """Words and word pairs of `default`'s tokens, on single-label data. Nothing is tuned."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    assert fold.test is not None
    tokens = tokenizer("unicode")
    features = TfidfVectorizer(
        tokenizer=lambda text: list(tokens(text)),
        token_pattern=None,
        ngram_range=(1, 2),
        sublinear_tf=True,
    )
    model = make_pipeline(features, LogisticRegression(alpha=0.1, solver="newton-cg"))
    model.fit(fold.train.texts, [name for (name,) in fold.train.labels])
    predicted = [(name,) for name in model.predict(fold.test.texts).tolist()]
    return metrics.report(fold.test.labels, predicted, model.classes_.tolist(), False)
