# %% [markdown]
# # 11. Opening a legacy checkpoint
#
# The lessons come with a small run that TensorFlow 1.15 wrote, laid out as Britz's program did it.
# Like most that you will find, its state file points at its author's computer.

# %%
import pickle

import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1.lessons import OLD_RUN

checkpoints = OLD_RUN / "checkpoints"
print(*sorted(path.name for path in checkpoints.iterdir()), sep="\n")
print((checkpoints / "checkpoint").read_text().splitlines()[0])

# %% [markdown]
# ## The mistake: trusting the state file and the pickle
#
# `latest_checkpoint` follows that path, logs an error and returns None. The vocabulary is a pickle
# of a class from `tf.contrib`, which is gone. (We made this pickle. Never load a stranger's: it can
# run any code.)

# %%
print("latest_checkpoint:", tf.train.latest_checkpoint(str(checkpoints)))
try:
    pickle.loads((OLD_RUN / "vocab").read_bytes())
except ModuleNotFoundError as error:
    print(error)

# %% [markdown]
# ## What works
#
# Take the prefix from the files that are there. The shapes then tell every size but L, and the
# graph tells that. Beside each weight, Adam has saved two averages of its gradient.

# %%
(index,) = checkpoints.glob("*.index")
prefix = str(index.with_suffix(""))
for name, shape in tf.train.list_variables(prefix):
    if name.startswith(("embedding", "conv-maxpool-3/W")):
        print(f"{name:<25}{shape}")

# %% [markdown]
# `textcnn_v1.load` does the same, reads the pickle without running it, rebuilds the network, and
# checks the rebuild against the saved graph.

# %%
with textcnn_v1.load(OLD_RUN) as model:
    ids = model.encode(["a wonderful film"])
    ours = model.logits(ids)
with tf.Graph().as_default(), tf.Session() as session:
    tf.train.import_meta_graph(f"{prefix}.meta").restore(session, prefix)
    scores = session.run("output/scores:0", {"input_x:0": ids, "dropout_keep_prob:0": 1.0})
np.testing.assert_allclose(ours, scores, atol=1e-5)
print(ids[0], "->", scores[0].round(2))

# %% [markdown]
# ## Exercise
#
# Find the filter widths from a checkpoint's shapes, with no graph and no session. Other programs
# give their filters other names, and the check tries one of those too.


# %%
def filter_widths(prefix: str) -> list[int]:
    """Each k, in rising order."""
    raise NotImplementedError
