"""Models from TensorFlow 1 and Keras programs. They come from strangers, so none is trusted."""
