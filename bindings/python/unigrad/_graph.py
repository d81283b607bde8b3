"""TensorFlow's GraphDef, in both directions, and the exports of ONNX and StableHLO."""

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from unigrad import tree
from unigrad._callbacks import name_of
from unigrad._context import Entered, current, eager
from unigrad._dtypes import DTYPES, DType, DTypeLike, canonical, code_of, float32, load_flags
from unigrad._files import Path, strings
from unigrad._function import is_array, separate
from unigrad._keeping import Keeper
from unigrad._library import NULL, Handle, ffi, lib
from unigrad._operands import apply, asarray, counted, handles, new_handles, operand
from unigrad._status import call, create, decode, encode, read_bytes, take_bytes
from unigrad._tensor import ArrayLike, Tensor, wrap


class TensorSpec:
    """The shape and dtype of a tensor. A size of None is left open, as for a batch."""

    def __init__(
        self, shape: Sequence[int | None], dtype: DTypeLike = float32, name: str | None = None
    ) -> None:
        self.shape, self.dtype, self.name = tuple(shape), canonical(dtype), name

    def __repr__(self) -> str:
        return f"TensorSpec({self.shape}, {self.dtype}, name={self.name!r})"


def _parameter(leaf: Any) -> Any:
    weak = False
    if is_array(leaf):
        with Entered(eager()):
            example = operand(leaf)
        leaf, weak = TensorSpec(example.shape, example.dtype), example.weak_type
    if not isinstance(leaf, TensorSpec):
        return leaf
    name = NULL if leaf.name is None else encode(leaf.name)
    dims = counted(-1 if size is None else size for size in leaf.shape)
    return apply(lib.UG_AddParameter, weak, name, code_of(leaf.dtype), *dims)


def _trace(f: Callable[..., Any], args: Sequence[Any], keeper: Keeper) -> Handle:
    """The function is of use for as long as `keeper`, which gets its callbacks, lives."""
    trace = create(lib.UG_NewTracingContext, lib.UG_DeleteContext, encode(name_of(f)), b"graphdef")
    with Entered(trace, (keeper,)):
        outputs, _ = separate(f(*tree.map(_parameter, args)))
    return create(lib.UG_FinalizeFunction, lib.UG_DeleteFunction, trace, *handles(outputs))


def export_stablehlo(f: Callable[..., Any], *args: Any, path: Path | None = None) -> str:
    """`f` as the text of a StableHLO module, also saved to any `path`. This needs no plug-in.

    Its @main takes the arrays and TensorSpecs in `args`, whose sizes must all be known, and returns
    the arrays in the result. Tensors that `f` closes over become constants. A module cannot fail:
    where a call would, as for an index out of range, every float that it returns is NaN.
    """
    keeper: Keeper = {}
    module = create(lib.UG_ExportStableHlo, lib.UG_DeleteBuffer, _trace(f, args, keeper), NULL, 0)
    if path is not None:
        call(lib.UG_SaveBuffer, encode(path), module)
    return read_bytes(module).decode()


def export_onnx(f: Callable[..., Any], *args: Any, path: Path | None = None) -> bytes:
    """`f` as an ONNX file that ONNX Runtime runs, also saved to any `path`.

    The arrays and TensorSpecs in `args` become the inputs "input_0", "input_1", ..., unless they
    have names, and those in the result "output_0", .... A size of None stays open. Tensors that `f`
    closes over become initializers.
    """
    keeper: Keeper = {}
    model = create(lib.UG_ExportOnnx, lib.UG_DeleteBuffer, _trace(f, args, keeper), NULL, 0)
    if path is not None:
        call(lib.UG_SaveBuffer, encode(path), model)
    return read_bytes(model)


def export_graph(
    f: Callable[..., Any], *args: Any, path: Path | None = None, text: bool = False
) -> bytes:
    """`f` as a frozen GraphDef that TensorFlow runs, binary or as `text`, also saved to any `path`.

    The arrays and TensorSpecs in `args` become the placeholders "input_0", "input_1", ..., unless
    they have names, and those in the result "output_0", .... Tensors that `f` closes over become
    constants. A custom gradient cannot be exported: there is a warning, and a gradient through that
    part of the graph is an error.
    """
    keeper: Keeper = {}
    function = _trace(f, args, keeper)
    notes, flags = ffi.new("UG_Buffer**"), lib.UG_EXPORT_TEXT if text else 0
    graph = create(lib.UG_ExportFunction, lib.UG_DeleteBuffer, function, NULL, 0, flags, notes)
    for note in take_bytes(notes[0]).decode().splitlines():
        warnings.warn(note, stacklevel=2)
    if path is not None:
        call(lib.UG_SaveBuffer, encode(path), graph)
    return read_bytes(graph)


class Graph:
    """A frozen GraphDef that has been read. Its runs can be differentiated, traced and shared
    between threads.

    `nodes` maps each node's name to its op, and `inputs` lists the placeholders. `outputs` lists
    the nodes "output_0", "output_1", ... if there are any, or else those that nothing uses.
    `unsupported` has the op, name and reason of each node that cannot run. `weights` names the
    constants that can be trained, by feeding them to `run`.
    """

    def __init__(self, source: bytes | Path, *, widen: bool = True) -> None:
        flags = load_flags(widen)
        if isinstance(source, bytes | bytearray | memoryview):
            data = ffi.from_buffer(source)
            graph = create(
                lib.UG_ImportGraphWithFlags, lib.UG_DeleteContext, data, len(data), flags
            )
        else:
            graph = create(
                lib.UG_ImportGraphFileWithFlags, lib.UG_DeleteContext, encode(source), flags
            )
        self._read(graph)

    def _read(self, graph: Handle) -> None:
        self._session = create(lib.UG_NewSession, lib.UG_DeleteSession, graph)
        self._description = take_bytes(call(lib.UG_DescribeGraph, graph)).decode()
        refusals = take_bytes(call(lib.UG_ListUnsupported, graph)).decode()
        self.unsupported = [tuple(line.split("\t", 2)) for line in refusals.splitlines()]
        self.weights = take_bytes(call(lib.UG_ListWeights, graph)).decode().splitlines()
        self.nodes: dict[str, str] = {}
        self._dtypes: dict[str, Any] = {}
        used = set()
        for index in range(call(lib.UG_NumNodes, graph)):
            node = create(lib.UG_GetNode, lib.UG_DeleteNode, graph, index)
            used |= self._read_node(graph, node)
        self.inputs = _in_order("input", [n for n, op in self.nodes.items() if op == "Placeholder"])
        exported = [name for name in self.nodes if re.fullmatch(r"output_\d+", name)]
        ends = [name for name in self.nodes if name not in used and f"{name}:0" in self._dtypes]
        self.outputs = _in_order("output", exported or [n for n in ends if n not in self.inputs])

    def _read_node(self, graph: Handle, node: Handle) -> set[str]:
        """Notes the node's op and dtypes, and returns the names of the nodes that it uses."""
        name = decode(lib.UG_NodeName(node))
        self.nodes[name] = decode(lib.UG_NodeOpType(node))
        for i in range(lib.UG_NodeNumOutputs(node)):
            self._dtypes[f"{name}:{i}"] = DTYPES.get(lib.UG_TensorType(lib.UG_NodeOutput(node, i)))
        inputs = (lib.UG_NodeInput(node, i) for i in range(lib.UG_NodeNumInputs(node)))
        names = (take_bytes(call(lib.UG_TensorName, graph, x)).decode() for x in inputs)
        return {name.partition(":")[0] for name in names}

    def run(self, fetches: Any, feeds: Mapping[str, ArrayLike] | None = None) -> Any:
        """The tensors named in a nest of `fetches`, given values for some others.

        A name is "node:1", or "node" for "node:0". Only the nodes that the fetches need run. A feed
        that is not a tensor with a chosen dtype is converted to the dtype in the graph.
        """
        names, structure = tree.flatten(fetches)
        feeds = feeds or {}
        values = [self._convert(name, value) for name, value in feeds.items()]
        outputs = new_handles(len(names))
        given = (strings(feeds), *handles(values))
        call(
            lib.UG_RunSession, current(), self._session, *given, strings(names), outputs, len(names)
        )
        return tree.unflatten(structure, [wrap(handle) if handle else None for handle in outputs])

    def _convert(self, name: str, value: ArrayLike) -> Tensor:
        return as_feed(value, lambda: self._dtypes.get(name if ":" in name else f"{name}:0"))

    def __call__(self, *args: Any) -> Any:
        """Feeds the leaves of `args` to `inputs`, and returns the output, or a tuple of several."""
        values = tree.leaves(args) if len(args) != len(self.inputs) else args
        if len(values) != len(self.inputs):
            raise TypeError(f"the graph takes {self.inputs}, but got {len(values)} values")
        fetches = self.outputs[0] if len(self.outputs) == 1 else tuple(self.outputs)
        return self.run(fetches, dict(zip(self.inputs, values, strict=True)))

    def __str__(self) -> str:
        return self._description


def graph_of(handle: Handle) -> Graph:
    """The `Graph` for a context that has been imported."""
    graph = object.__new__(Graph)
    graph._read(handle)
    return graph


def as_feed(value: ArrayLike, dtype: Callable[[], DType | None]) -> Tensor:
    """A tensor with a chosen dtype as it is, and anything else converted to `dtype()`."""
    return value if isinstance(value, Tensor) and not value.weak_type else asarray(value, dtype())


def _in_order(prefix: str, names: list[str]) -> list[str]:
    """By number if they are all numbered, and otherwise as they are."""
    numbered = [f"{prefix}_{i}" for i in range(len(names))]
    return numbered if set(numbered) == set(names) else names


def import_graph(source: bytes | Path, *, widen: bool = True) -> Graph:
    """Reads a frozen GraphDef, binary or text, from its bytes or from a file.

    Unless `widen` is false, a constant of 16-bit floats or narrow integers that only casts read is
    widened as by `asarray`.
    """
    return Graph(source, widen=widen)
