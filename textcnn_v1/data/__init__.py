"""Texts, labels, tokens and word vectors. Nothing here imports TensorFlow."""
