"""What each family calls its variables. A checkpoint is a map from these names to arrays."""

from typing import NamedTuple

from textcnn_v1.config import Network


class Names(NamedTuple):
    """`{k}` stands for a filter width."""

    embedding: str
    block: str
    filters: str
    bias: str
    output: str
    output_bias: str
    step: str
    static_embedding: str = "embedding/static"  # The frozen half of a multichannel model.
    hidden: str = "dense/kernel"
    hidden_bias: str = "dense/bias"

    def norm(self, width: int) -> tuple[str, str, str]:
        """The batch norm's offset, moving mean and moving variance."""
        scope = self.block.format(k=width) + "/cnn_bn_"
        return f"{scope}/beta", f"{scope}/moving_mean", f"{scope}/moving_variance"


NAMES = {
    "britz": Names(
        embedding="embedding/W",
        block="conv-maxpool-{k}",
        filters="conv-maxpool-{k}/W",
        bias="conv-maxpool-{k}/b",
        output="W",
        output_bias="output/b",
        step="global_step",
    ),
    "brightmart": Names(
        embedding="Embedding_1",
        block="convolution-pooling-{k}",
        filters="convolution-pooling-{k}/filter-{k}",
        bias="convolution-pooling-{k}/b-{k}",
        output="W_projection",
        output_bias="b_projection",
        step="Global_Step",
    ),
}
NAMES["britz-2015"] = NAMES["britz"]._replace(output="output/W")


def weight_shapes(config: Network) -> dict[str, tuple[int, ...]]:
    """The weights of the unedited network, by name."""
    names, size, count = NAMES[config.names], config.embedding_size, config.num_filters
    features = count * len(config.filter_sizes)
    shapes: dict[str, tuple[int, ...]] = {names.embedding: (config.vocab_size, size)}
    if config.vector_mode == "multichannel":
        shapes[names.static_embedding] = shapes[names.embedding]
    for k in config.filter_sizes:
        shapes[names.filters.format(k=k)] = (k, size, 1, count)
        vectors = [names.bias.format(k=k), *(names.norm(k) if config.batch_norm else ())]
        shapes |= dict.fromkeys(vectors, (count,))
    if config.hidden_layer:
        shapes |= {names.hidden: (features, features), names.hidden_bias: (features,)}
    classes = config.num_classes
    return shapes | {names.output: (features, classes), names.output_bias: (classes,)}
