"""What each form of legacy model is read into: a graph as data, and its weights."""

import re
from pathlib import Path
from typing import NamedTuple

from google.protobuf import text_format
from google.protobuf.message import DecodeError, Message

from textcnn_v1.arrays import Arrays
from textcnn_v1.errors import TextCNNError
from textcnn_v1.graph.pruning import VARIABLE_OPS, Nodes


class Source(NamedTuple):
    form: str
    prefix: Path  # Of the checkpoint; or else the model's file.
    path: Path  # Of the graph.
    nodes: Nodes | None
    saved: Arrays
    loss: str = ""  # Its name in lower case, if that is stated outside the graph.


def read_message[T: Message](path: Path, message: T) -> T:
    """Fills `message` from a protocol buffer, which is text if the file is named .pbtxt."""
    try:
        if path.suffix.lower() == ".pbtxt":
            text_format.Parse(path.read_bytes(), message, allow_unknown_field=True)
        else:
            message.ParseFromString(path.read_bytes())
    except DecodeError, text_format.ParseError, UnicodeError, RecursionError:
        message.Clear()
    if not message.ByteSize():
        raise TextCNNError(f"{path} is cut short or damaged. Get the file again.")
    return message


def by_node(nodes: Nodes, saved: Arrays) -> Arrays:
    """`saved`, and what the graph's own Saver restores under other names: partitions, mostly."""
    weights = {}
    for node in nodes:
        if node.op in ("Assign", "AssignVariableOp") and len(inputs := nodes.inputs(node)) == 2:
            restore, number = nodes.origin_tensor(node.input[1], ["Identity"])
            if restore.op in ("RestoreV2", "RestoreSlice") and inputs[0].op in VARIABLE_OPS:
                lists = [n.attr["value"].tensor.string_val for n in nodes.inputs(restore)[1:]]
                entry = [
                    names[number].decode(errors="replace") for names in lists if names[number:]
                ]
                if len(entry) == 2 and entry[0] in saved:
                    # A part is the whole shape, then `start,size` or `-` for each axis.
                    axes = re.findall(r"(\d+),(\d+)|-", entry[1])[: saved[entry[0]].ndim]
                    part = (slice(int(a), int(a) + int(n)) if n else slice(None) for a, n in axes)
                    weights[inputs[0].name] = saved[entry[0]][*part, ...]
    return weights | saved
