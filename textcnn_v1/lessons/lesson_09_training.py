# %% [markdown]
# # 9. The training loop
#
# An optimiser adds the gradients and the updates to the graph, and gives back one operation.
# Training is running that again and again.

# %%
import numpy as np
import tensorflow.compat.v1 as tf

import textcnn_v1
from textcnn_v1 import loop
from textcnn_v1.config import preset_config
from textcnn_v1.data.named import load_named
from textcnn_v1.data.prepare import prepare
from textcnn_v1.lessons import show

config = preset_config("britz", embedding_size=32, num_filters=16, filter_sizes=[1, 2])
data = prepare(load_named("sample"), config)  # Ids and one-hot labels, in a train and a dev part.

graph = tf.Graph()
with graph.as_default():
    global_step = tf.get_variable("global_step", initializer=0, trainable=False)
    net = textcnn_v1.TextCNN(config=data.config, global_step=global_step)
    train_op = tf.train.AdamOptimizer(0.01).minimize(net.loss, global_step)
    initialise = tf.global_variables_initializer()  # After minimize, which adds Adam's variables.
graph.finalize()

# %% [markdown]
# Training batches feed dropout and fetch `train_op`. The dev data does neither.

# %%
dev = {net.input_x: data.dev.ids, net.input_y: data.dev.targets[:], net.dropout_keep_prob: 1.0}
session = tf.Session(graph=graph)
session.run(initialise)
random, train_losses, dev_losses = np.random.default_rng(0), [], []
for step in range(1, 151):
    rows = random.choice(len(data.train), 64, replace=False)
    x, y = data.train.ids[rows], data.train.targets[rows]
    feed = {net.input_x: x, net.input_y: y, net.dropout_keep_prob: 0.5, net.is_training: True}
    _, loss = session.run([train_op, net.loss], feed)
    train_losses.append(loss)
    dev_losses.append(session.run(net.loss, dev))
    if step % 50 == 0:
        print(f"step {step}: dev accuracy {session.run(net.accuracy, dev):.2f}")

# %%
show.curves(
    "The training loss falls to nothing. The dev loss stops: from there on, the model memorises.",
    range(1, 151),
    {"training batch": train_losses, "dev data": dev_losses},
    xlabel="step",
    ylabel="loss",
    ylim=(0, 1.25),
)

# %% [markdown]
# ## The mistake: fetching train_op on the dev data
#
# One function for both kinds of batch, and the dev data is trained on. The score becomes
# wonderful and means nothing.

# %%
for _ in range(30):
    _, accuracy = session.run([train_op, net.accuracy], dev)
print(f"dev accuracy {accuracy:.2f}")
session.close()

# %% [markdown]
# ## The real loop
#
# This is what `textcnn-v1 train` runs. Skip the lines about hooks, and it is the loop above, with
# summaries (lesson 13) and a saver (lesson 10). One of the hooks keeps the best step's weights.

# %%
show.source(loop.train)

# %% [markdown]
# ## Exercise
#
# Real dev data comes in batches, of which the last is short. `dev_loss` was copied from a training
# step, and has three faults. Mend them.


# %%
def dev_loss(session: tf.Session, net: textcnn_v1.TextCNN, batches: list) -> float:
    """The mean loss of all the texts. `net` has batch norm."""
    losses = []
    for x, y in batches:
        feed = {net.input_x: x, net.input_y: y, net.dropout_keep_prob: 0.5, net.is_training: True}
        losses.append(session.run(net.loss, feed))
    return float(np.mean(losses))
