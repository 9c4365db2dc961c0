"""TextCNN on TensorFlow's graph mode."""
