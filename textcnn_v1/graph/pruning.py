"""A saved graph, cut down to the pure ops between its ids and its logits."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import tensorflow.compat.v1 as tf
from google.protobuf.message import DecodeError

from textcnn_v1.errors import TextCNNError
from textcnn_v1.limits import MAX_WEIGHTS

VARIABLE_OPS = {"Variable", "VariableV2", "VarHandleOp"}
PLACEHOLDER_OPS = {"Placeholder", "PlaceholderV2", "PlaceholderWithDefault"}
LOOP_OPS = {"Enter", "While", "StatelessWhile"}
# None of these reads or writes a file, calls Python, changes a variable or loops.
_COMPUTING_OPS = """
    Const Identity IdentityN StopGradient NoOp ReadVariableOp Cast Gather GatherV2 ResourceGather
    Shape Size Rank Reshape ExpandDims Squeeze Transpose Concat ConcatV2 Pack Unpack Split SplitV
    Slice StridedSlice Pad PadV2 Fill Range Tile ZerosLike OnesLike OneHot BroadcastTo ReverseV2
    Add AddV2 AddN Sub Mul Div RealDiv DivNoNan FloorDiv FloorMod Neg Inv Reciprocal Abs Sign Pow
    Square Sqrt Rsqrt SquaredDifference Exp Log Erf Floor Maximum Minimum ClipByValue
    Equal NotEqual Less LessEqual Greater GreaterEqual LogicalNot LogicalAnd LogicalOr
    Select SelectV2 Switch RefSwitch Merge If StatelessIf OptionalNone OptionalFromValue FakeParam
    Max Min Mean Sum Prod TopKV2 MatMul BatchMatMul BatchMatMulV2 Einsum BiasAdd BiasAddV1
    Conv2D DepthwiseConv2dNative SpaceToBatchND BatchToSpaceND MaxPool MaxPoolV2 AvgPool LRN
    FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3 RandomUniform
    Relu Relu6 LeakyRelu Elu Selu Softplus Softsign Tanh Sigmoid Softmax LogSoftmax
    Sin Cos Log1p Expm1 Erfc Cumsum ArgMax ArgMin Any All Where GatherNd MirrorPad BatchMatMulV3
    Round Ceil MulNoNan L2Loss RandomStandardNormal CheckNumerics EnsureShape Snapshot Unique
    DynamicPartition DynamicStitch ParallelDynamicStitch
"""
PURE_OPS = {*VARIABLE_OPS, *PLACEHOLDER_OPS, *_COMPUTING_OPS.split()}


class Nodes:
    """A graph as data. Nothing here hands it to TensorFlow."""

    def __init__(self, graph_def: tf.GraphDef) -> None:
        self.graph_def = graph_def
        self.by_name = {node.name: node for node in graph_def.node}
        self._readers = defaultdict(list)
        for node in graph_def.node:
            for source in self.inputs(node):
                self._readers[source.name].append(node)

    def __iter__(self) -> Iterator[tf.NodeDef]:
        return iter(self.by_name.values())

    def source(self, tensor: str) -> tf.NodeDef:
        if (name := tensor.lstrip("^").partition(":")[0]) not in self.by_name:
            raise TextCNNError(f"The saved graph is damaged: it has no node {name!r}.")
        return self.by_name[name]

    def inputs(self, node: tf.NodeDef) -> list[tf.NodeDef]:
        return [self.source(tensor) for tensor in node.input if not tensor.startswith("^")]

    def readers(self, node: tf.NodeDef) -> list[tf.NodeDef]:
        return self._readers[node.name]

    def after(self, node: tf.NodeDef) -> list[tf.NodeDef]:
        return _reach([node], self.readers)

    def before(self, *nodes: tf.NodeDef) -> list[tf.NodeDef]:
        return _reach(nodes, self.inputs)

    def origin(self, node: tf.NodeDef, through: Iterable[str]) -> tf.NodeDef:
        """Step back along first inputs, past ops of the given kinds."""
        return self.origin_tensor(node.name, through)[0]

    def origin_tensor(self, tensor: str, through: Iterable[str]) -> tuple[tf.NodeDef, int]:
        """As `origin`, with the number of that node's output."""
        kinds = set(through)
        path = _reach([self.source(tensor)], lambda n: self.inputs(n)[:1] if n.op in kinds else [])
        number = (path[-2].input[0] if path[1:] else tensor).partition(":")[2]
        return path[-1], int(number) if number.isdecimal() else 0


def _reach(start: Iterable[tf.NodeDef], links: Callable) -> list[tf.NodeDef]:
    found = list(start)
    seen = {node.name for node in found}
    for node in found:  # It grows as we go.
        for other in links(node):
            if other.name not in seen:
                seen.add(other.name)
                found.append(other)
    return found


def read_meta(meta: bytes, name: object = "The saved graph") -> Nodes:
    try:
        graph_def = tf.MetaGraphDef.FromString(meta).graph_def
    except DecodeError:
        graph_def = tf.GraphDef()
    if not graph_def.node:
        raise TextCNNError(f"{name} is cut short or damaged. Get the file again.")
    return Nodes(graph_def)


def prune(nodes: Nodes, logits: tf.NodeDef) -> Nodes:
    """A copy with only what the logits need, refused unless all of that is pure."""

    def pivots(node: tf.NodeDef) -> list[str]:
        """The control inputs that put a node into a branch. Others are updates and asserts."""
        controls = (tensor for tensor in node.input if tensor.startswith("^"))
        return [c for c in controls if nodes.origin(nodes.source(c), ["Identity"]).op == "Switch"]

    needed = _reach([logits], lambda n: [*nodes.inputs(n), *map(nodes.source, pivots(n))])
    names = {node.name for node in needed}
    pruned = tf.GraphDef(versions=nodes.graph_def.versions)
    for node in nodes:
        if node.name in names:
            copy = pruned.node.add(name=node.name, op=node.op, attr=node.attr)
            copy.input.extend([t for t in node.input if not t.startswith("^")] + pivots(node))
            for key in list(copy.attr):
                # Attributes with an underscore are hints, and some of them choose kernels.
                if key.startswith("_") or key in ("container", "shared_name", "debug_name"):
                    del copy.attr[key]
            if copy.op == "VarHandleOp":
                copy.attr["shared_name"].s = copy.name.encode()
    pruned.library.function.extend(_checked_functions(pruned.node, nodes.graph_def))
    return Nodes(pruned)


def _checked_functions(start: Iterable[tf.NodeDef], graph_def: tf.GraphDef) -> list:
    """Checks the nodes, and the functions that are their branches; returns those functions."""
    library = {function.signature.name: function for function in graph_def.library.function}
    functions, pending = [], list(start)
    if any(node.op in LOOP_OPS for node in pending):
        raise TextCNNError("The saved graph has a loop, as an RNN does. It is not a TextCNN.")
    for node in pending:
        if node.op not in PURE_OPS:
            raise TextCNNError(
                f"The saved graph needs the op {node.op} ({node.name}), which is not among the "
                "pure ops that a saved model may use."
            )
        for value in node.attr.values():
            size = math.prod(
                abs(d.size) for d in (*value.tensor.tensor_shape.dim, *value.shape.dim)
            )
            if size > MAX_WEIGHTS:
                raise TextCNNError(f"The saved graph's {node.name} has an absurd shape.")
            if name := value.func.name:
                # Each is taken once, which also rules out recursion.
                if name not in library or name in PURE_OPS:
                    raise TextCNNError(f"The saved graph's {node.name} calls {name!r} unsafely.")
                functions.append(library.pop(name))
                pending += functions[-1].node_def
    return functions
