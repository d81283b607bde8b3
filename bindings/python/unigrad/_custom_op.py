"""Ops that Python computes, which work inside compiled functions too."""

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from unigrad import tree
from unigrad._callbacks import emit, hand_over
from unigrad._context import keepers
from unigrad._dtypes import DTYPES, canonical, code_of
from unigrad._errors import TracedValueError
from unigrad._execute import execute
from unigrad._function import is_array
from unigrad._graph import TensorSpec
from unigrad._keeping import Keeper, find, keep
from unigrad._library import Handle, ffi, keep_forever, lib
from unigrad._operands import asarray, counted, operand
from unigrad._status import call, callback, create, decode, encode
from unigrad._tensor import Tensor, elements

# For the type of an attribute's default: how it is declared, and how it is read.
_ATTRIBUTES: dict[type, tuple[Any, Callable[[Handle, bytes], Any]]] = {
    bool: (lib.UG_DeclareAttrBool, lambda *at: bool(call(lib.UG_GetAttrBool, *at))),
    int: (lib.UG_DeclareAttrInt, lambda *at: call(lib.UG_GetAttrInt, *at)),
    float: (lib.UG_DeclareAttrFloat, lambda *at: call(lib.UG_GetAttrFloat, *at)),
    str: (lib.UG_DeclareAttrString, lambda *at: decode(call(lib.UG_GetAttrString, *at))),
}


class _Rules(NamedTuple):
    name: str
    kernel: Callable[..., Any]
    shape_rule: Callable[..., Any]
    gradient: Callable[..., Any] | None
    defaults: Mapping[str, Any]
    num_outputs: int

    def attributes(self, op: Handle) -> dict[str, Any]:
        return {k: _ATTRIBUTES[type(v)][1](op, encode(k)) for k, v in self.defaults.items()}

    def each(self, returned: Any, count: int, what: str) -> Sequence[Any]:
        """`count` values, of which a lone one may come bare."""
        several = isinstance(returned, tuple | list)
        if count == 1 and not (several and len(returned) == 1):
            return [returned]
        if not several or len(returned) != count:
            raise TypeError(f"{self.name}: the {what} must return {count} values")
        return list(returned)


def _input_spec(inference: Handle, i: int) -> TensorSpec:
    rank = lib.UG_InferenceInputRank(inference, i)
    if rank < 0:
        raise TracedValueError(f"the rank of input {i} is known only at run time")
    sizes = [lib.UG_InferenceInputDim(inference, i, axis) for axis in range(rank)]
    shape = [None if size < 0 else size for size in sizes]
    return TensorSpec(shape, DTYPES[lib.UG_InferenceInputType(inference, i)])


@callback("UG_ShapeRule")
def _infer(inference: Handle, op: Handle, count: int, user: Handle, status: Handle) -> None:
    rules: _Rules = ffi.from_handle(user)
    inputs = [_input_spec(inference, i) for i in range(count)]
    specs = rules.shape_rule(*inputs, **rules.attributes(op))
    for k, spec in enumerate(rules.each(specs, rules.num_outputs, "shape rule")):
        shape = counted(-1 if size is None else size for size in spec.shape)
        call(lib.UG_InferOutput, inference, k, code_of(canonical(spec.dtype)), *shape)


@callback("UG_Kernel")
def _compute(
    scope: Handle,
    op: Handle,
    inputs: Handle,
    num_inputs: int,
    outputs: Handle,
    num_outputs: int,
    user: Handle,
    status: Handle,
) -> None:
    rules: _Rules = ffi.from_handle(user)

    def run(tensors: list[Tensor]) -> list[Tensor]:
        # Copies, since a compiled function reuses the memory once the kernel has returned.
        results = rules.kernel(*(np.array(elements(x)) for x in tensors), **rules.attributes(op))
        return [operand(result) for result in rules.each(results, num_outputs, "kernel")]

    hand_over(scope, emit(scope, run, inputs, num_inputs, ()), outputs, num_outputs)


@callback("UG_GradientRule")
def _differentiate(
    scope: Handle,
    op: Handle,
    inputs: Handle,
    wanted: Handle,
    num_inputs: int,
    outputs: Handle,
    upstreams: Handle,
    num_outputs: int,
    gradients: Handle,
    user: Handle,
    status: Handle,
) -> None:
    rules: _Rules = ffi.from_handle(user)

    def run(tensors: list[Tensor]) -> list[Tensor | None]:
        assert rules.gradient is not None
        xs, ys, ups = tensors[:num_inputs], tensors[num_inputs:-num_outputs], tensors[-num_outputs:]
        returned = rules.gradient(xs, ys, ups, **rules.attributes(op))
        found = zip(rules.each(returned, num_inputs, "gradient"), xs, strict=True)
        return [None if g is None else asarray(g, x.dtype) for g, x in found]

    given = [*inputs[0:num_inputs], *outputs[0:num_outputs], *upstreams[0:num_outputs]]
    hand_over(scope, emit(scope, run, given, len(given), keepers()), gradients, num_inputs)


def register_op(
    name: str,
    kernel: Callable[..., Any],
    shape_rule: Callable[..., Any],
    gradient: Callable[..., Any] | None = None,
    *,
    num_outputs: int = 1,
    attributes: Mapping[str, bool | int | float | str] | None = None,
    stateful: bool = False,
    stacked: bool = False,
) -> Callable[..., Any]:
    """Adds an op for the life of the process, and returns the function that runs it.

    `kernel(*arrays)` computes the outputs in NumPy, and `shape_rule(*specs)` gives a `TensorSpec`
    for each. `gradient(inputs, outputs, upstreams)` takes three lists of tensors, and makes a
    gradient or None for each input with ops. All three get the `attributes` by keyword.

    A `stateful` op is never merged, moved or dropped. A `stacked` one also takes inputs with more
    leading axes, so that `vmap` runs it once and not for each slice.
    """
    rules = _Rules(name, kernel, shape_rule, gradient, dict(attributes or {}), num_outputs)
    if num_outputs < 0:
        raise ValueError(f"{name}: num_outputs is {num_outputs}")
    user = ffi.new_handle(rules)
    described = (encode(name), -1, num_outputs, user, ffi.NULL)
    definition = create(lib.UG_NewOpDefinition, lib.UG_DeleteOpDefinition, *described)
    for key, default in rules.defaults.items():
        if type(default) not in _ATTRIBUTES:
            raise TypeError(f"{name}: attribute {key!r} must be a bool, an int, a float or a str")
        value = encode(default) if isinstance(default, str) else default
        call(_ATTRIBUTES[type(default)][0], definition, encode(key), value)
    call(lib.UG_SetShapeRule, definition, _infer)
    call(lib.UG_SetKernel, definition, _compute)
    if gradient is not None:
        call(lib.UG_SetGradientRule, definition, _differentiate)
    call(lib.UG_SetOpStateful, definition, stateful)
    call(lib.UG_SetOpStacked, definition, stacked)
    call(lib.UG_RegisterOp, definition)
    keep_forever(user)
    return functools.partial(execute, name)


class _HostCall:
    """One use of a callback: its arguments without their arrays, and what it is to return."""

    def __init__(self, function: Callable[..., Any], results: Any, arguments: Any) -> None:
        self._function = function
        self._leaves, self._structure = tree.flatten(arguments)
        self._arrays = [i for i, leaf in enumerate(self._leaves) if is_array(leaf)]
        self.inputs = [operand(self._leaves[i]) for i in self._arrays]
        self._rank = self.inputs[0].ndim if self.inputs else 0
        for i in self._arrays:
            self._leaves[i] = None
        models, self.results = tree.flatten(results)
        self.specs = [TensorSpec(model.shape, model.dtype) for model in models]

    def describe(self, *inputs: TensorSpec) -> list[TensorSpec]:
        """Under `vmap` the inputs may have gained axes, and then the results have them too."""
        shape = inputs[0].shape if inputs else ()
        batch = shape[: len(shape) - self._rank]
        return [TensorSpec((*batch, *spec.shape), spec.dtype) for spec in self.specs]

    def run(self, *arrays: Any) -> list[Tensor]:
        leaves = list(self._leaves)
        for i, array in zip(self._arrays, arrays, strict=True):
            leaves[i] = array
        args, kwargs = tree.unflatten(self._structure, leaves)
        returned = self._function(*args, **kwargs)
        found = tree.leaves_like(self.results, returned, "the result of a callback")
        return [asarray(x, spec.dtype) for x, spec in zip(found, self.specs, strict=True)]


_callback_ops: dict[str, Callable[..., Any]] = {}
_registering = threading.Lock()


def _host_call(token: int) -> _HostCall:
    host_call: _HostCall = find(ffi.cast("void*", token)).value
    return host_call


def _call_back(host_call: _HostCall, stateful: bool, vmap_method: str) -> Any:
    if vmap_method not in ("sequential", "broadcast_all"):
        raise ValueError(f'vmap_method is {vmap_method!r}, not "sequential" or "broadcast_all"')
    stacked, count = vmap_method == "broadcast_all", len(host_call.specs)
    name = f"{'Io' if stateful else 'Pure'}{'Stacked' * stacked}Callback{count}"
    with _registering:
        if name not in _callback_ops:
            _callback_ops[name] = register_op(
                name,
                lambda *arrays, token: _host_call(token).run(*arrays),
                lambda *specs, token: _host_call(token).describe(*specs),
                num_outputs=count,
                attributes={"token": 0},
                stateful=stateful,
                stacked=stacked,
            )
    # The call lasts as long as the tapes and traces that hold the op.
    own: Keeper = {}
    token = keep(host_call, (*keepers(), own))
    inputs, host_call.inputs = host_call.inputs, []
    try:
        outputs = _callback_ops[name](*inputs, token=int(ffi.cast("intptr_t", token)))
    finally:
        own.clear()
    return tree.unflatten(host_call.results, [outputs] if count == 1 else outputs)


def pure_callback(
    function: Callable[..., Any],
    result_shape_dtypes: Any,
    *args: Any,
    vmap_method: str = "sequential",
    **kwargs: Any,
) -> Any:
    """`function(*args, **kwargs)` on NumPy arrays, each time that the op runs.

    `result_shape_dtypes` is a nest like the result, of anything with a shape and a dtype. The call
    may be merged with an equal one, or dropped. It has no derivative, unless a `custom_jvp` or
    `custom_gradient` gives it one. Under `vmap` it runs for each slice, or with "broadcast_all"
    once, on arrays that all have the mapped axis in front.
    """
    return _call_back(_HostCall(function, result_shape_dtypes, (args, kwargs)), False, vmap_method)


def io_callback(
    function: Callable[..., Any], result_shape_dtypes: Any, *args: Any, **kwargs: Any
) -> Any:
    """As `pure_callback`, for a function with effects: each call is made once, and in order."""
    return _call_back(_HostCall(function, result_shape_dtypes, (args, kwargs)), True, "sequential")
