"""Checkpoints from TensorFlow 1 programs. They come from strangers, so none of it is trusted."""
