# %% [markdown]
# # 13. Summaries and TensorBoard
#
# A summary is a tensor too: a string, which the loop fetches with each step and a `FileWriter`
# appends to an event file. TensorBoard is a viewer for such files. `train` writes them for every
# run, so make one and open the address that the last command prints.
#
# ```sh
# pip install ".[tensorboard]"  # In your clone of this package.
# textcnn-v1 train sample --out runs/board --preset blog-bn --steps 100 --evaluate-every 20 \
#     --embedding-size 16 --num-filters 8 --learning-rate 0.01
# tensorboard --logdir runs/board --host 127.0.0.1
# ```
#
# Here we train the same run, and read what each of TensorBoard's tabs reads.

# %%
import tempfile
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.data.named import load_named
from textcnn_v1.lessons import show

sample, folder = load_named("sample").train, tempfile.TemporaryDirectory()
labels = [label for (label,) in sample.labels]
settings: dict = {"preset": "blog-bn", "steps": 100, "evaluate_every": 20}
settings |= {"embedding_size": 16, "num_filters": 8, "learning_rate": 0.01}
textcnn_v1.train(sample.texts, labels, folder.name, **settings).close()
logs = Path(folder.name, "summaries", "train")

# %% [markdown]
# ## Scalars
#
# An event file is a TFRecord file, and each record is an `Event`. The tab draws a chart for each
# tag, and in it a line for each folder: `train` and `dev`. Set Smoothing to 0 for the true values.

# %%
(file,) = logs.glob("events.*")
records = tf.data.TFRecordDataset(str(file)).as_numpy_iterator()
events = [tf.Event.FromString(record) for record in records]
for event in [event for event in events if event.summary.value][:2]:
    print(event.step, *(f"{value.tag} {value.simple_value:.2f}" for value in event.summary.value))

# %% [markdown]
# ## Graphs
#
# One event holds the graph. The tab folds all names that begin alike into one box, so scopes are
# what make it readable. Double-click `conv-pool-3` to find lesson 6's operations, and read the
# shapes along the edges. This copy has no saver and some shorter names, so take the names of
# tensors to fetch from the `.meta` file.

# %%
(graph_def,) = (tf.GraphDef.FromString(event.graph_def) for event in events if event.graph_def)
print(*sorted({node.name.split("/")[1] for node in graph_def.node if "conv-pool-3/" in node.name}))

# %%
show.scopes("The run's graph, folded by scope. The white boxes are placeholders.", graph_def)

# %% [markdown]
# ## Projector
#
# This tab draws each row of the best checkpoint's embedding as a point, and names it from
# `words.tsv`. If the tab is missing, reload the page. Search for `excellent`, and you get its
# neighbours by cosine distance. The model has learnt only what tells the labels apart, so they
# share its mood and not its topic. A rare word has had few examples, and may land anywhere.

# %%
words = (logs / "words.tsv").read_text(encoding="utf-8").splitlines()
table = tf.train.load_variable(tf.train.latest_checkpoint(str(logs)), "Embedding_1")  # [V, E]
folder.cleanup()

chosen = "great excellent wonderful terrible awful poor".split()
rows = table[[words.index(word) for word in chosen]]
rows /= np.linalg.norm(rows, axis=1, keepdims=True)

# %%
show.tables(
    "The columns are the same six words. Praise points one way, and blame the other.",
    [show.Table("cosine similarity", rows @ rows.T, chosen)],
)

# %% [markdown]
# ## The mistake: a tag that is taken
#
# A summary's tag is its operation's name, and a graph makes names unique without a word. The model
# has a scope called `loss`, so this curve would not share a chart with the dev data's `loss`.

# %%
with tf.Graph().as_default():
    net = textcnn_v1.TextCNN(sequence_length=6, num_classes=2, vocab_size=20)
    print(tf.summary.scalar("loss", net.loss).op.name)

# %% [markdown]
# ## Exercise
#
# In TensorBoard, `bag_of_words` is a tangle of loose operations. Give it scopes, so that it reads
# as three boxes: `embedding`, `pool` and `output`, each with its own variables inside.


# %%
def bag_of_words(input_x: tf.Tensor) -> tf.Tensor:
    """From ids [B, L] to scores [B, K]."""
    embedded = tf.nn.embedding_lookup(tf.get_variable("table", [100, 8]), input_x)
    features = tf.reduce_mean(embedded, axis=1)
    return features @ tf.get_variable("W", [8, 2]) + tf.get_variable("b", [2])
