# %% [markdown]
# # 10. Saver, .meta and import_meta_graph
#
# A `Saver` writes the variables' values (`.data`), where to find each by name (`.index`), the
# graph (`.meta`), and a state file, `checkpoint`, that names the latest. What the first three
# share is the checkpoint's **prefix**, which is not itself a file.

# %%
import tempfile
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.lessons import show

folder = tempfile.TemporaryDirectory()
ids = [[3, 1, 4, 1, 5, 0]]
with tf.Graph().as_default(), tf.Session() as session:
    net = textcnn_v1.TextCNN(sequence_length=6, num_classes=2, vocab_size=20, filter_sizes=[3, 4])
    random = np.random.default_rng(0)
    for variable in tf.global_variables():  # This stands in for training.
        session.run(variable.assign(random.normal(0, 0.1, variable.shape)))
    expected = session.run(net.scores, {net.input_x: ids, net.dropout_keep_prob: 1.0})
    prefix = tf.train.Saver().save(session, f"{folder.name}/model", global_step=100)
print(*sorted(path.name for path in Path(folder.name).iterdir()), sep="\n")

# %%
show.checkpoint("The graph and the values are kept apart. Only the names join them.", prefix)

# %% [markdown]
# `import_meta_graph` builds the graph again without the code that made it. The Python attributes
# are gone, so tensors go by their names.

# %%
feed = {"input_x:0": ids, "dropout_keep_prob:0": 1.0}
with tf.Graph().as_default(), tf.Session() as session:
    saver = tf.train.import_meta_graph(f"{prefix}.meta")
    saver.restore(session, prefix)
    np.testing.assert_array_equal(session.run("output/scores:0", feed), expected)

with textcnn_v1.load(folder.name) as model:
    np.testing.assert_allclose(model.logits(ids), expected, atol=1e-5)
print("the imported graph and the package give the saved scores")

# %% [markdown]
# ## The mistake: initialising after restoring
#
# `restore` takes the place of the initialiser. Running that afterwards throws the trained weights
# away, without a word.

# %%
with tf.Graph().as_default(), tf.Session() as session:
    tf.train.import_meta_graph(f"{prefix}.meta").restore(session, prefix)
    session.run(tf.global_variables_initializer())
    print("same scores:", np.allclose(session.run("output/scores:0", feed), expected))
folder.cleanup()

# %% [markdown]
# ## Exercise
#
# Score texts with a checkpoint that TensorFlow 1.15 wrote, using TensorFlow alone. Its tensors have
# the names that you saw above.


# %%
def saved_scores(prefix: str, ids: np.ndarray) -> np.ndarray:
    """From ids [B, L] to scores [B, K]."""
    raise NotImplementedError
