"""The published accuracies, in percent, and the settings behind each row."""

from typing import Any, NamedTuple

SETS = {
    "mr": "MR",
    "sst1": "SST-1",
    "sst2": "SST-2",
    "subj": "Subj",
    "trec": "TREC",
    "cr": "CR",
    "mpqa": "MPQA",
}


def _row(*figures: float) -> dict[str, float]:
    return dict(zip(SETS, figures, strict=True))


# Kim (2014), Table 2.
TABLE_2 = {
    "CNN-rand": _row(76.1, 45.0, 82.7, 89.6, 91.2, 79.8, 83.4),
    "CNN-static": _row(81.0, 45.5, 86.8, 93.0, 92.8, 84.7, 89.6),
    "CNN-non-static": _row(81.5, 48.0, 87.2, 93.4, 93.6, 84.3, 89.5),
    "CNN-multichannel": _row(81.1, 47.4, 88.1, 93.2, 92.2, 85.0, 89.4),
}
# harvardnlp/sent-conv-torch's own CNN-rand.
HARVARD_RAND = _row(75.9, 42.2, 83.5, 89.2, 88.2, 78.3, 84.6)
KIM_VECTORS = "word2vec"

BLOG_ACCURACY = 76.0
BLOG_VOCABULARY = 18_758
BLOG_LENGTH = 56


class Variant(NamedTuple):
    settings: dict[str, Any] | None  # None is the TF-IDF baseline.
    pretrained: bool
    against: str  # Its row of Table 2.


VARIANTS = {
    "rand": Variant({"preset": "kim"}, False, "CNN-rand"),
    "static": Variant({"preset": "kim", "vector_mode": "frozen"}, True, "CNN-static"),
    "non-static": Variant({"preset": "kim"}, True, "CNN-non-static"),
    "multichannel": Variant(
        {"preset": "kim", "vector_mode": "multichannel"}, True, "CNN-multichannel"
    ),
    "default": Variant({"preset": "default"}, False, "CNN-rand"),
    "default-vectors": Variant({"preset": "default"}, True, "CNN-non-static"),
    "tfidf": Variant(None, False, "CNN-rand"),
}
KIM_VARIANTS = ("rand", "static", "non-static", "multichannel")
