# %% [markdown]
# # 11. Opening a legacy checkpoint
#
# First we need an old run. This writes one as Britz's program did, with a state file that points
# at its author's computer.

# %%
import pickle
import tempfile
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.data.named import load_named

sample = load_named("sample").train
folder = tempfile.TemporaryDirectory()
run = Path(folder.name, "1500000000")
labels = [label for (label,) in sample.labels]
with textcnn_v1.train(sample.texts, labels, preset="britz", steps=20, num_filters=8) as trained:
    trained.export(run, "tf1")
for path in set(run.iterdir()) - {run / "checkpoints", run / "vocab"}:
    path.unlink()  # His runs had nothing else.
(run / "checkpoints/checkpoint").write_text('model_checkpoint_path: "/home/ada/runs/model-20"\n')
print(*sorted(path.name for path in (run / "checkpoints").iterdir()), sep="\n")

# %% [markdown]
# ## The mistake: trusting the state file and the pickle
#
# `latest_checkpoint` follows that path and finds nothing. The vocabulary is a pickle of a class
# from `tf.contrib`, which is gone. (We made this pickle. Never load a stranger's: it can run any
# code.)

# %%
print("latest_checkpoint:", tf.train.latest_checkpoint(str(run / "checkpoints")))
try:
    pickle.loads((run / "vocab").read_bytes())
except ModuleNotFoundError as error:
    print(error)

# %% [markdown]
# ## What works
#
# Take the prefix from the files that are there. The shapes then tell every size but L, and the
# graph tells that.

# %%
(index,) = (run / "checkpoints").glob("*.index")
prefix = str(index.with_suffix(""))
for name, shape in tf.train.list_variables(prefix):
    print(f"{name:<18}{shape}")

# %% [markdown]
# `textcnn_v1.load` does the same, reads the pickle without running it, rebuilds the network, and
# checks the rebuild against the saved graph.

# %%
model = textcnn_v1.load(run)
ids = model.encode(["a wonderful film"])
print(model.stored.fit.value)
with tf.Graph().as_default(), tf.Session() as session:
    tf.train.import_meta_graph(f"{prefix}.meta").restore(session, prefix)
    scores = session.run("output/scores:0", {"input_x:0": ids, "dropout_keep_prob:0": 1.0})
np.testing.assert_allclose(model.logits(ids), scores, atol=1e-5)

# %% [markdown]
# ## Exercise
#
# Find the filter widths from the checkpoint's shapes.
#
# Answer: filters are the variables with four axes, and the first is k.

# %%
widths = [shape[0] for _, shape in tf.train.list_variables(prefix) if len(shape) == 4]
assert widths == list(model.stored.config.filter_sizes) == [3, 4, 5]
model.close()
folder.cleanup()
