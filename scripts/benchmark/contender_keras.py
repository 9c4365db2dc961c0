"""Britz's network in Keras 3. The option "xla" compiles it."""

from collections.abc import Callable

import keras
from keras import layers


def trainer(work: dict, option: str) -> Callable[[list], object]:
    config = work["config"]
    ids = keras.Input([config["sequence_length"]], dtype="int32")
    embedded = layers.Embedding(config["vocab_size"], config["embedding_size"])(ids)
    convs = [
        layers.Conv1D(config["num_filters"], k, activation="relu") for k in config["filter_sizes"]
    ]
    features = layers.Concatenate()([layers.GlobalMaxPooling1D()(conv(embedded)) for conv in convs])
    logits = layers.Dense(config["num_classes"])(layers.Dropout(1 - config["keep_prob"])(features))
    model = keras.Model(ids, logits)
    model.compile(
        keras.optimizers.Adam(config["learning_rate"]),
        keras.losses.CategoricalCrossentropy(from_logits=True),
        jit_compile=option == "xla",
    )
    # Not `fit`, whose input pipeline can take a second to shut down after each short round.
    return lambda batches: [model.train_on_batch(*batch) for batch in batches]
