"""Models from files: frozen GraphDefs, SavedModels and ONNX. docs/models.md describes them."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from unigrad import tree
from unigrad._context import Entered, current, eager, get_tracing_implementation
from unigrad._dtypes import DTYPES, DType
from unigrad._errors import NotFoundError
from unigrad._files import Path, strings
from unigrad._graph import Graph, as_feed, graph_of
from unigrad._library import NULL, Handle, ffi, lib
from unigrad._operands import apply, handles, new_handles
from unigrad._status import call, create, decode, encode
from unigrad._tensor import ArrayLike, Tensor, readable, wrap

__all__ = ["Endpoint", "LoadedModel", "Signature", "Weights", "load_model"]

_MAX_FUNCTIONS = 64


class Endpoint(NamedTuple):
    """An input or output of a signature."""

    tensor: str  # Its name in the graph.
    dtype: DType | None  # None for one that unigrad lacks, such as strings.
    shape: tuple[int | None, ...] | None  # An open size is None, and so is a shape of open rank.


def _endpoint(tensor: Handle, spec: Handle) -> Endpoint:
    if not spec:
        return Endpoint(decode(tensor), None, None)
    rank = lib.UG_TensorRank(spec)
    sizes = ffi.unpack(lib.UG_TensorDims(spec), rank) if rank > 0 else ()
    shape = None if rank < 0 else tuple(None if size < 0 else size for size in sizes)
    return Endpoint(decode(tensor), DTYPES[lib.UG_TensorType(spec)], shape)


def _names(names: str | Iterable[str]) -> tuple[list[Handle], int]:
    """An array of strings, and its length."""
    array = strings([names] if isinstance(names, str) else names)
    return array, len(array)


def _filled(structure: tree.Structure, outputs: Handle) -> Any:
    return tree.unflatten(structure, [wrap(handle) if handle else None for handle in outputs])


class Weights(Mapping[str, Tensor]):
    """The values that a model's weights have now, in their stored dtypes. They can be assigned."""

    def __init__(self, model: Handle) -> None:
        self._model = model
        self._trainable = {
            decode(lib.UG_ModelWeightName(model, i)): bool(lib.UG_ModelWeightIsTrainable(model, i))
            for i in range(lib.UG_ModelNumWeights(model))
        }

    def __getitem__(self, name: str) -> Tensor:
        try:
            return apply(lib.UG_GetModelWeight, False, self._model, encode(name))
        except NotFoundError as error:
            raise KeyError(str(error)) from None

    def __setitem__(self, name: str, value: ArrayLike) -> None:
        with Entered(eager()):
            tensor = as_feed(value, lambda: self[name].dtype)
        call(lib.UG_SetModelWeight, self._model, encode(name), readable(tensor))

    def update(self, values: Mapping[str, ArrayLike]) -> None:
        """Assigns each of `values` in turn."""
        for name, value in values.items():
            self[name] = value

    def __contains__(self, name: object) -> bool:
        return name in self._trainable

    def __iter__(self) -> Iterator[str]:
        return iter(self._trainable)

    def __len__(self) -> int:
        return len(self._trainable)

    def __repr__(self) -> str:
        return f"Weights({list(self)})"


class Signature:
    """One computation of a model. `inputs` and `outputs` map their names to `Endpoint`s.

    An input that is not a tensor with a chosen dtype is converted to the dtype in the model.
    """

    def __init__(self, model: Handle, index: int, weights: Weights) -> None:
        self._key, self._weights = (model, index), weights
        self.name = decode(lib.UG_ModelSignatureName(model, index))
        self.inputs = {
            decode(lib.UG_ModelInputName(model, index, i)): _endpoint(
                lib.UG_ModelInputTensorName(model, index, i), lib.UG_ModelInputSpec(model, index, i)
            )
            for i in range(lib.UG_ModelNumInputs(model, index))
        }
        self.outputs = {
            decode(lib.UG_ModelOutputName(model, index, i)): _endpoint(
                lib.UG_ModelOutputTensorName(model, index, i),
                lib.UG_ModelOutputSpec(model, index, i),
            )
            for i in range(lib.UG_ModelNumOutputs(model, index))
        }
        self._dtypes = {name: endpoint.dtype for name, endpoint in self.inputs.items()}

    def __call__(self, /, *args: Any, **kwargs: ArrayLike) -> dict[str, Tensor]:
        """Runs on inputs given by position, by name or in one dict. Returns the outputs by name."""
        outputs: dict[str, Tensor] = self.run(self._all_outputs(), self._bind(args, kwargs))
        return outputs

    def run(self, fetches: Any, feeds: Mapping[str, ArrayLike] | None = None) -> Any:
        """The tensors named in a nest of `fetches`, given values for some others.

        A name is that of an input or output, or else of any weight or tensor of the model. The
        model keeps what the run writes to its variables. A run that writes cannot be traced.
        """
        names, structure = tree.flatten(fetches)
        feeds = feeds or {}
        values, outputs = self._convert(feeds), new_handles(len(names))
        given = (strings(feeds), *handles(values))
        call(lib.UG_RunModel, current(), *self._key, *given, strings(names), outputs, len(names))
        return _filled(structure, outputs)

    def function(self, fetches: Any = None) -> Callable[..., Any]:
        """The signature as a pure `f(weights, *inputs, **inputs)`, for any transform.

        `weights` is a dict of any of the model's. The others are constants, which are read at the
        first call with that choice of names. The result is the dict of outputs, or is like the nest
        of names in `fetches`. Nothing is written, but a fetch of "NAME:after" gives what the
        signature would leave in the weight NAME.
        """
        names, structure = tree.flatten(self._all_outputs() if fetches is None else fetches)

        @functools.lru_cache(_MAX_FUNCTIONS)
        def extract(mode: str, *feeds: str) -> Handle:
            part = (*self._key, *_names(feeds), *_names(names))
            return create(lib.UG_ModelFunction, lib.UG_DeleteFunction, *part)

        def model(weights: Mapping[str, ArrayLike], /, *args: Any, **kwargs: ArrayLike) -> Any:
            if not isinstance(weights, Mapping):
                raise TypeError(f"{self.name}: the first argument must be a dict of weights")
            feeds = self._bind(args, kwargs, weights)
            feeds = {name: feeds[name] for name in sorted(feeds)}
            function = extract(get_tracing_implementation(), *feeds)
            values, outputs = self._convert(feeds), new_handles(len(names))
            call(lib.UG_Call, current(), function, *handles(values), outputs, len(names))
            return _filled(structure, outputs)

        return model

    def graph(self, names: str | Iterable[str] = ()) -> Graph:
        """The signature as a frozen graph, with the weights as they are now.

        Of a SavedModel it holds only the nodes that the outputs and the tensors in `names` need.
        """
        return graph_of(self._graph(names))

    def _graph(self, names: str | Iterable[str]) -> Handle:
        return create(lib.UG_ModelGraph, lib.UG_DeleteContext, *self._key, *_names(names))

    def _all_outputs(self) -> dict[str, str]:
        return {name: name for name in self.outputs}

    def _bind(self, args: Sequence[Any], *named: Mapping[str, ArrayLike]) -> dict[str, ArrayLike]:
        if len(args) == 1 and isinstance(args[0], Mapping):
            return self._bind((), args[0], *named)
        if len(args) > len(self.inputs):
            raise TypeError(f"{self.name} takes {list(self.inputs)}, but got {len(args)} values")
        feeds = dict(zip(self.inputs, args, strict=False))
        for more in named:
            if twice := feeds.keys() & more.keys():
                raise TypeError(f"{self.name} got two values for {min(twice)!r}")
            feeds.update(more)
        return feeds

    def _convert(self, feeds: Mapping[str, ArrayLike]) -> list[Tensor]:
        return [as_feed(x, functools.partial(self._dtype, name)) for name, x in feeds.items()]

    def _dtype(self, name: str) -> DType | None:
        if name not in self._dtypes:
            try:
                self._dtypes[name] = self._find(name).dtype
            except NotFoundError:
                return None  # The run fails, with the names that it would take.
        return self._dtypes[name]

    def _find(self, name: str) -> Tensor:
        if name in self._weights:
            return wrap(call(lib.UG_GetModelWeight, eager(), self._key[0], encode(name)))
        return wrap(call(lib.UG_FindTensor, self._graph(name), encode(name)))

    def __repr__(self) -> str:
        return f"<Signature {self.name}: {list(self.inputs)} -> {list(self.outputs)}>"


class LoadedModel:
    """What `load_model` returns. Any number of threads may use it.

    `format` is "GraphDef", "SavedModel" or "ONNX". `signatures` maps names to `Signature`s, and the
    model stands for the default one: it can be called, and has that one's members.
    """

    def __init__(self, path: Path, *, tags: str | Iterable[str] = ()) -> None:
        model = create(lib.UG_LoadModel, lib.UG_DeleteLoadedModel, encode(path), *_names(tags))
        self._model, self._weights = model, Weights(model)
        self.format = decode(lib.UG_ModelFormat(model))
        count = lib.UG_ModelNumSignatures(model)
        self._signatures = [Signature(model, i, self._weights) for i in range(count)]
        self.signatures = {signature.name: signature for signature in self._signatures}

    def signature(self, name: str | None = None) -> Signature:
        """The one of that name. The default is "serving_default", or else the only one."""
        index: int = call(lib.UG_FindSignature, self._model, NULL if name is None else encode(name))
        return self._signatures[index]

    @property
    def weights(self) -> Weights:
        """All weights by name. `weights[name] = x` and `weights.update(values)` change them."""
        return self._weights

    @property
    def trainable_weights(self) -> dict[str, Tensor]:
        """A new dict of the weights other than statistics of normalisations, masks and shapes."""
        weights = self._weights
        return {name: weights[name] for name, trainable in weights._trainable.items() if trainable}

    def save(self, path: Path) -> None:
        """Writes the model in the format that it came in, with the weights as they are now."""
        call(lib.UG_SaveModel, self._model, encode(path))

    @property
    def inputs(self) -> dict[str, Endpoint]:
        """Those of the default signature."""
        return self.signature().inputs

    @property
    def outputs(self) -> dict[str, Endpoint]:
        """Those of the default signature."""
        return self.signature().outputs

    def __call__(self, /, *args: Any, **kwargs: ArrayLike) -> dict[str, Tensor]:
        """Calls the default signature."""
        return self.signature()(*args, **kwargs)

    def run(self, fetches: Any, feeds: Mapping[str, ArrayLike] | None = None) -> Any:
        """`Signature.run` of the default signature."""
        return self.signature().run(fetches, feeds)

    def function(self, fetches: Any = None) -> Callable[..., Any]:
        """`Signature.function` of the default signature."""
        return self.signature().function(fetches)

    def graph(self, names: str | Iterable[str] = ()) -> Graph:
        """`Signature.graph` of the default signature."""
        return self.signature().graph(names)

    def __repr__(self) -> str:
        return f"<{self.format} with {list(self.signatures)} and {len(self._weights)} weights>"


def load_model(path: Path, *, tags: str | Iterable[str] = ()) -> LoadedModel:
    """Reads a frozen GraphDef, a SavedModel's folder or an ONNX file, known by its content.

    The `tags` choose among a SavedModel's graphs. With none it is the only one, or else the one
    tagged "serve".
    """
    return LoadedModel(path, tags=tags)
