"""What earlier releases saved, as today's values. Nothing is written."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from textcnn_v1.bundle import Bundle, numbered
from textcnn_v1.config import PRESETS, Config, Network, Sized
from textcnn_v1.data.vocabulary import Vocabulary
from textcnn_v1.errors import TextCNNError
from textcnn_v1.files import checked, is_file, read_json
from textcnn_v1.names import NAMES, weight_shapes
from textcnn_v1.runs.checkpoints import read_checkpoint

_RECIPE = "word_dropout rare_dropout share_spelling embedding_decay max_norm average_decay patience"


def current_settings(config: Config) -> Config:
    """Without the ingredient that some runs of format 3 have, and that has no hook any more."""
    return replace(config, recipe={n: v for n, v in config.recipe.items() if n != "oversampling"})


def old_run(stated: dict[str, Any], path: Path) -> dict[str, Any]:
    """A run.json of format 1 or 2, with the model that it describes, which has no weights yet."""
    old = checked(stated.get("config"), dict[str, Any], path)
    values = {name.replace("_start", "_initializer"): value for name, value in old.items()}
    values["recipe"] = {name: old[name] for name in _RECIPE.split() if old.get(name)}
    flags = (name for name in values if isinstance(getattr(Config, name, None), bool))
    values |= {name: bool(values[name]) for name in flags if values[name] in (0, 1)}
    sized = checked(values, Sized, path)
    # Their length is the one that was found, and pads in front show that nobody chose it.
    found = old.get("margin") and sized.pipeline == "unicode"
    config = replace(sized.part(Config), sequence_length=None if found else sized.sequence_length)
    vocabulary = read_json(path.with_name("vocabulary.json"), dict[str, Any])
    vocabulary["own_words"] = old.get("own_words")
    model = Bundle(
        config=sized.part(Network),
        settings=config.portable(),
        vocabulary=checked(vocabulary, Vocabulary, path.with_name("vocabulary.json")),
        labels=checked(stated.get("labels"), tuple[str, ...], path),
    )
    # These formats averaged, decayed and stopped early at other intervals, and had other n-grams.
    changed = {"average_decay", "embedding_decay", "share_spelling", "patience"}
    resumes = changed.isdisjoint(config.recipe)
    return stated | {"config": asdict(model.settings), "old_model": model, "resumes": resumes}


def old_export(folder: Path, prefix: Path) -> Bundle | None:
    """These had no bundle, but their graph states the network. None if that is not our graph."""
    saved = read_checkpoint(prefix)
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    from textcnn_v1.graph.pruning import DecodeError, read_meta

    try:
        if is_file(served := folder.with_name("saved_model.pb")):
            meta = SavedModel.FromString(served.read_bytes()).meta_graphs[0].SerializeToString()
        else:
            meta = Path(f"{prefix}.meta").read_bytes()
    except FileNotFoundError, DecodeError, IndexError:
        raise TextCNNError(f"{folder} is damaged: its graph is missing or cut short.") from None
    nodes = read_meta(meta, f"{prefix}.meta").by_name
    family = next((family for family, n in NAMES.items() if n.embedding in saved), None)
    if not family or "output/probabilities" not in nodes:
        return None

    def constant(name: str, otherwise: float) -> float:
        return nodes[name].attr["value"].tensor.float_val[0] if name in nodes else otherwise

    names, vocabulary = NAMES[family], read_json(folder / "vocabulary.json", Vocabulary)
    widths = [int(n.removesuffix("/conv").rpartition("-")[2]) for n in nodes if n.endswith("/conv")]
    block, scale = names.block.format(k=widths[0]), constant("dropout/mul/y", 1.0)
    sized = Sized.of(
        PRESETS[family],
        sequence_length=vocabulary.length,
        vocab_size=len(saved[names.embedding]),
        num_classes=len(saved[names.output_bias]),
        multi_label=nodes["output/probabilities"].op == "Sigmoid",
        embedding_size=saved[names.embedding].shape[1],
        vector_mode="multichannel" if names.static_embedding in saved else "tuned",
        filter_sizes=tuple(widths),
        num_filters=len(saved[names.bias.format(k=widths[0])]),
        batch_norm=names.norm(widths[0])[0] in saved,
        norm_epsilon=float(f"{constant(f'{block}/batchnorm/add/y', 1e-3):.6g}"),
        hidden_layer=names.hidden in saved,
        **{"rescale_dropout": False, "keep_prob": scale} if scale < 1 else {},
    )
    labels = tuple((folder / "labels.txt").read_text("utf-8", "replace").split("\n")[:-1])
    return Bundle(
        vocabulary=vocabulary,
        config=sized.part(Network),
        weights={name: saved[name] for name in weight_shapes(sized) if name in saved},
        labels=labels,
        named=labels != numbered(len(labels)),
        settings=sized.part(Config),
        step=int(saved[names.step]) if names.step in saved else None,
        prefix=prefix,
        saved=saved,
    ).require_whole(folder)
