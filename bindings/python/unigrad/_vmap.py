"""A function of one example as a function of many."""

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from unigrad import tree
from unigrad._callbacks import NativeFunction, name_of, outputs_of
from unigrad._context import is_tracing
from unigrad._control_flow import scan
from unigrad._errors import TracedValueError
from unigrad._function import is_array
from unigrad._library import lib
from unigrad._operands import asarray, counted, handles, operand
from unigrad._shapes import moveaxis
from unigrad._status import create
from unigrad._tensor import Tensor, describe, with_weakness

# Whether a vmap that began outside any trace is running its function.
batches_eagerly = ContextVar("batches_eagerly", default=False)


def _spread(axes: Any, nest: Any) -> list[int | None]:
    """An axis for each leaf. An integer or None in `axes` stands for all leaves below it."""
    if axes is None or isinstance(axes, int):
        return [axes] * len(tree.leaves(nest))
    mine, theirs = tree.children(axes), tree.children(nest)
    other_keys = isinstance(axes, dict) and isinstance(nest, dict) and axes.keys() != nest.keys()
    if len(mine) != len(theirs) or other_keys:
        raise ValueError(f"vmap: the axes {axes} do not match the structure of the values")
    return [axis for pair in zip(mine, theirs, strict=True) for axis in _spread(*pair)]


def _batched(name: str, f: Callable[[list[Tensor]], Any], stacks: list[Tensor]) -> Any:
    """The nest that `f` returns for each slice of the stacks, with its leaves stacked."""
    returned: list[Any] = []

    def model(slices: list[Tensor]) -> list[Tensor]:
        leaves, structure = tree.flatten(f(list(map(with_weakness, slices, weak))))
        ys = [operand(leaf) for leaf in leaves]
        returned[:] = structure, [y._weak for y in ys]
        return ys

    weak = [x._weak for x in stacks]
    native, positions = NativeFunction(name, model), counted(range(len(stacks)))
    mapped = create(lib.UG_NewVmap, lib.UG_DeleteFunction, native.handle, *positions)
    token = batches_eagerly.set(batches_eagerly.get() or not is_tracing())
    try:
        outputs = outputs_of(lib.UG_CallVariadic, mapped, *handles(stacks))
    finally:
        batches_eagerly.reset(token)
    return tree.unflatten(returned[0], map(with_weakness, outputs, returned[1]))


def vmap(f: Callable[..., Any], in_axes: Any = 0, out_axes: Any = 0) -> Callable[..., Any]:
    """A function that applies `f` to each slice along `in_axes`, and stacks along `out_axes`.

    An input axis of None passes the argument whole, and an output axis of None takes the first
    slice's result. `f` runs once, on tensors that stand for a slice, and its ops are batched. If it
    asks for the elements of one outside a trace, it runs again for each slice instead.
    """

    @functools.wraps(f, updated=())
    def mapped(*args: Any, **kwargs: Any) -> Any:
        leaves, structure = tree.flatten((args, kwargs))
        axes = _spread((in_axes, 0), (args, kwargs))
        sliced = {
            i: moveaxis(leaves[i], axis, 0) for i, axis in enumerate(axes) if axis is not None
        }
        if not sliced:
            raise ValueError("vmap: no argument has an axis to map over")
        stacks = list(sliced.values())
        if len({x.shape[0] for x in stacks} - {None}) > 1:
            found = ", ".join(map(describe, stacks))
            raise ValueError(f"vmap: the mapped axes have no length in common: {found}")
        whole = [asarray(x) if hasattr(x, "__array__") and is_array(x) else x for x in leaves]

        def of_slices(slices: list[Tensor]) -> Any:
            given = dict(zip(sliced, slices, strict=True))
            args, kwargs = tree.unflatten(structure, (given.get(*x) for x in enumerate(whole)))
            return f(*args, **kwargs)

        try:
            stacked = _batched(name_of(f), of_slices, stacks)
        except TracedValueError:
            if is_tracing():
                raise
            stacked = scan(lambda _, slices: (None, of_slices(slices)), None, stacks)[1]
        ys, shape = tree.flatten(stacked)
        placed = zip(ys, _spread(out_axes, stacked), strict=True)
        return tree.unflatten(
            shape, [y[0] if to is None else moveaxis(y, 0, to) for y, to in placed]
        )

    return mapped
