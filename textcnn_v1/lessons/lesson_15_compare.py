# %% [markdown]
# # 15. Capstone: change the network, and measure the change
#
# `train` takes a `network`: your own function from the embedded texts to the features. The package
# does the rest, from reading the texts to saving the run. Here is the middle of lesson 14's network
# in that form, with its activation as an argument.

# %%
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf
from scipy.stats import binomtest

import textcnn_v1
from textcnn_v1.comparison import compare_models
from textcnn_v1.data.named import load_named


def blocks(embedded: tf.Tensor, is_training: tf.Tensor, act: Callable = tf.nn.relu) -> tf.Tensor:
    """From [B, L, E] to [B, H]."""
    pooled = []
    for width in (3, 4, 5):
        filters = tf.get_variable(f"W{width}", [width, embedded.shape[2], 8])  # [k, E, F]
        conv = tf.nn.conv1d(embedded, filters, 1, "VALID") + tf.get_variable(f"b{width}", [8])
        pooled.append(tf.reduce_max(act(conv), axis=1))  # [B, F]
    return tf.concat(pooled, axis=1)


# %% [markdown]
# Change one thing, and keep the data, the settings and the seed. Judge on texts that neither run
# has met: the dev data will not do, since it chose each run's best step.

# %%
sample, folder = load_named("sample").train, tempfile.TemporaryDirectory()
texts, labels = sample.texts, [label for (label,) in sample.labels]
settings: dict = {"preset": "blog-bn", "embedding_size": 16, "learning_rate": 0.01, "steps": 100}


def trial(name: str, network: Callable, seed: int = 0) -> np.ndarray:
    """Train on 600 texts. Returns, for each of the other 400, whether the model gets it right."""
    out, data = Path(folder.name, name), (texts[:600], labels[:600])
    with textcnn_v1.train(*data, out, network=network, seed=seed, **settings) as model:
        right = np.array(model.predict(texts[600:])) == labels[600:]
    print(f"{name}: accuracy {right.mean():.3f}")
    return right


relu = trial("relu", blocks)
tanh = trial("tanh", partial(blocks, act=tf.tanh))

# %% [markdown]
# ## The mistake: believing the higher number
#
# One of the two had to come out ahead. Train the first network again from another seed: nothing has
# changed but its luck, yet many texts change sides.

# %%
again = trial("relu-again", blocks, seed=1)
print("texts that only one of them gets right:", (again != relu).sum())

# %% [markdown]
# ## McNemar's test
#
# Texts that both models get right, or both wrong, say nothing about which is better. If neither is,
# each of the others is a coin toss. The p-value is the chance that tosses split at least as
# unevenly as these did. For contrast, we add a network that reads only the first five words.

# %%
short = trial("short", lambda embedded, is_training: blocks(embedded[:, :5], is_training))
for name, other in {"tanh": tanh, "relu-again": again, "short": short}.items():
    won, lost = (other & ~relu).sum(), (relu & ~other).sum()
    print(f"{name} against relu: won {won}, lost {lost}, p {binomtest(won, won + lost).pvalue:.2g}")

# %% [markdown]
# Below 0.05, a difference is hard to put down to the choice of texts. Above it you have not shown
# that the two are equal, only that these 400 texts cannot tell. The test is about two trained
# models, so try a few seeds before you credit the network. `compare` does this test for any two
# runs, on a file of labelled texts:
#
# ```sh
# textcnn-v1 compare runs/relu runs/tanh held-out.tsv
# ```
#
# This is the function behind that command.

# %%
a, b = (textcnn_v1.load(Path(folder.name, name)).stored for name in ("relu", "tanh"))
report = compare_models(a, b, 1e-5, sample.take(range(600, 1000)))
won, lost = (tanh & ~relu).sum(), (relu & ~tanh).sum()
np.testing.assert_allclose(report["p_value"], binomtest(won, won + lost).pvalue)
for side, scores in report["scores"].items():
    print(f"{side}: accuracy {scores['accuracy']:.3f}")
print(f"p {report['p_value']:.2g}")
folder.cleanup()

# %% [markdown]
# ## Exercise
#
# Does the maximum matter, or would the average do? First guess. Then make `pooling` take each
# filter's mean response when `average` is true, and write `train_both`, a fair trial of the two.
# The check runs it, and tells you what `compare` finds on texts that it held back.


# %%
def pooling(embedded: tf.Tensor, is_training: tf.Tensor, average: bool = False) -> tf.Tensor:
    """From [B, L, E] to [B, H]."""
    pooled = []
    for width in (3, 4, 5):
        filters = tf.get_variable(f"W{width}", [width, embedded.shape[2], 8])  # [k, E, F]
        conv = tf.nn.conv1d(embedded, filters, 1, "VALID") + tf.get_variable(f"b{width}", [8])
        pooled.append(tf.reduce_max(tf.nn.relu(conv), axis=1))  # [B, F]
    return tf.concat(pooled, axis=1)


def train_both(texts: list[str], labels: list[str], a: str, b: str) -> None:
    """Train with max pooling into the folder `a`, and with average pooling into `b`."""
    settings: dict = {"preset": "blog-bn", "embedding_size": 16, "learning_rate": 0.01}
    textcnn_v1.train(texts, labels, a, network=pooling, steps=100, **settings).close()
