"""Functions of functions, as in JAX. They compose, with each other and with `function`."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from unigrad import raw_ops, tree
from unigrad._context import current
from unigrad._control_flow import scan
from unigrad._creation import arange
from unigrad._function import is_array
from unigrad._operands import asarray, cast, operand
from unigrad._shapes import moveaxis
from unigrad._tape import Tape, seeds_like
from unigrad._tensor import Tensor, describe, known_shape

_Callable: TypeAlias = Callable[..., Any]
Argnums: TypeAlias = int | Sequence[int]


def _watch(tape: Tape, nest: Any) -> Any:
    """The nest as new tensors, so that other uses of the same ones do not count."""

    def source(leaf: Any) -> Tensor:
        x = raw_ops.Identity(leaf) if is_array(leaf) else None
        if x is None or x.dtype.kind != "f":
            found = type(leaf).__name__ if x is None else describe(x)
            raise TypeError(f"only floats can be differentiated by, not {found}")
        tape.watch(x)
        return x

    return tree.map(source, nest)


def _select(
    f: _Callable, argnums: Argnums, args: Sequence[Any], kwargs: dict[str, Any]
) -> tuple[_Callable, Any]:
    """`f` as a function of one nest, that of the chosen arguments, and the value of that."""
    single = isinstance(argnums, int)
    chosen = [argnums] if isinstance(argnums, int) else list(argnums)
    if not all(-len(args) <= i < len(args) for i in chosen):
        raise TypeError(f"argnums is {argnums}, but there are {len(args)} positional arguments")
    if len({i % len(args) for i in chosen}) < len(chosen):
        raise ValueError(f"argnums repeats an argument: {argnums}")

    def partial(values: Any) -> Any:
        arguments = list(args)
        for i, value in zip(chosen, [values] if single else values, strict=True):
            arguments[i] = value
        return f(*arguments, **kwargs)

    return partial, args[chosen[0]] if single else tuple(args[i] for i in chosen)


def _record(tape: Tape, f: _Callable, primals: Any, has_aux: bool) -> tuple[Any, Any, Any]:
    """The watched arguments, the outputs as tensors, and the auxiliary data."""
    with tape:
        sources = _watch(tape, primals)
        result = f(*sources)
        if has_aux and not (isinstance(result, tuple | list) and len(result) == 2):
            raise TypeError("with has_aux, the function must return a pair (output, aux)")
        output, aux = result if has_aux else (result, None)
        return sources, tree.map(operand, output), aux


def _pull_back(tape: Tape, output: Any, sources: Any, cotangent: Any) -> Any:
    """Outputs that are not floats have no derivative, and their cotangents are ignored."""
    ys, structure = tree.flatten(output)
    seeds = seeds_like(structure, cotangent, "the cotangent")
    kept = [i for i, y in enumerate(ys) if y.dtype.kind == "f" and seeds[i] is not None]
    if not kept:
        return tree.map(raw_ops.ZerosLike, sources)
    weights = [asarray(seeds[i], ys[i].dtype) for i in kept]
    return tape.gradient([ys[i] for i in kept], sources, weights)


def value_and_grad(f: _Callable, argnums: Argnums = 0, has_aux: bool = False) -> _Callable:
    """A function that returns `f`'s scalar output, and its gradient for some arguments.

    A gradient has the structure of its argument, which may be a nest; with several `argnums` there
    is a tuple of them. With `has_aux`, `f` returns (output, aux), and the result is
    ((output, aux), gradient).
    """

    @functools.wraps(f, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        partial, point = _select(f, argnums, args, kwargs)
        tape = Tape(zero_gradients=True)
        (source,), y, aux = _record(tape, partial, [point], has_aux)
        if not isinstance(y, Tensor) or y.shape or y.dtype.kind != "f":
            found = describe(y) if isinstance(y, Tensor) else type(y).__name__
            raise TypeError(f"a gradient needs an output that is a float scalar, not {found}")
        return (y, aux) if has_aux else y, tape.gradient(y, source)

    return differentiated


def grad(f: _Callable, argnums: Argnums = 0, has_aux: bool = False) -> _Callable:
    """Like `value_and_grad` without the output. With `has_aux` the result is (gradient, aux)."""
    both = value_and_grad(f, argnums, has_aux)

    @functools.wraps(f, updated=())
    def gradient(*args: Any, **kwargs: Any) -> Any:
        value, result = both(*args, **kwargs)
        return (result, value[1]) if has_aux else result

    return gradient


def vjp(f: _Callable, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`f(*primals)`, a function from a cotangent like it to a tuple like `primals`, and any aux."""
    tape, context = Tape(persistent=True, zero_gradients=True), current()
    sources, output, aux = _record(tape, f, primals, has_aux)

    def pull_back(cotangent: Any) -> Any:
        if current() is context:
            return _pull_back(tape, output, sources, cotangent)
        # A tape's backward ops go where its forward ops went, unseen by this other tape or trace.
        return vjp(f, *sources, has_aux=has_aux)[1](cotangent)

    return (output, pull_back, aux) if has_aux else (output, pull_back)


def jvp(
    f: _Callable, primals: Sequence[Any], tangents: Sequence[Any], has_aux: bool = False
) -> tuple[Any, ...]:
    """`f(*primals)`, its derivative along `tangents`, and any aux."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError("jvp: primals and tangents must be tuples or lists, of an item an argument")
    # The backward pass u -> J'u is linear, so its own gradient with seed v is Jv whatever u is.
    forward = Tape(zero_gradients=True)
    with Tape(zero_gradients=True) as transpose:
        sources, output, aux = _record(forward, f, primals, has_aux)
        seeds = tree.map(lambda y: raw_ops.Identity(raw_ops.ZerosLike(y)), output)
        transpose.watch(seeds)
        cotangents = _pull_back(forward, output, sources, seeds)
    tangent = _pull_back(transpose, cotangents, seeds, tangents)
    return (output, tangent, aux) if has_aux else (output, tangent)


def jacobian(f: _Callable, argnums: Argnums = 0, has_aux: bool = False) -> _Callable:
    """A function that returns the derivative of each output by each chosen argument.

    The result is a nest like the outputs of nests like the arguments. A block has the output's
    shape followed by the argument's. It takes a backward pass for each element of the outputs.
    """

    @functools.wraps(f, updated=())
    def derivative(*args: Any, **kwargs: Any) -> Any:
        partial, point = _select(f, argnums, args, kwargs)
        output, pull_back, *aux = vjp(partial, point, has_aux=has_aux)
        ys, structure = tree.flatten(output)

        def blocks(y: Tensor, position: int) -> Any:
            shape = known_shape(y)
            elements = arange(math.prod(shape))

            def row(_: None, element: Tensor) -> tuple[None, Any]:
                seeds: list[Tensor | None] = [None] * len(ys)
                seeds[position] = cast(elements == element, y.dtype, False).reshape(shape)
                return None, pull_back(tree.unflatten(structure, seeds))[0]

            return tree.map(lambda m: m.reshape(shape + m.shape[1:]), scan(row, None, elements)[1])

        result = tree.unflatten(structure, [blocks(y, i) for i, y in enumerate(ys)])
        return (result, *aux) if has_aux else result

    return derivative


def hessian(f: _Callable, argnums: Argnums = 0, has_aux: bool = False) -> _Callable:
    """The Jacobian of the Jacobian."""
    return jacobian(jacobian(f, argnums, has_aux), argnums, has_aux)


def _spread(axes: Any, nest: Any) -> list[int | None]:
    """An axis for each leaf. An integer or None in `axes` stands for all leaves below it."""
    if axes is None or isinstance(axes, int):
        return [axes] * len(tree.leaves(nest))
    mine, theirs = tree.children(axes), tree.children(nest)
    other_keys = isinstance(axes, dict) and isinstance(nest, dict) and axes.keys() != nest.keys()
    if len(mine) != len(theirs) or other_keys:
        raise ValueError(f"vmap: the axes {axes} do not match the structure of the values")
    return [axis for pair in zip(mine, theirs, strict=True) for axis in _spread(*pair)]


def vmap(f: _Callable, in_axes: Any = 0, out_axes: Any = 0) -> _Callable:
    """A function that applies `f` to each slice along `in_axes`, and stacks along `out_axes`.

    An input axis of None passes the argument whole, and an output axis of None takes the first
    slice's result. It is a loop, and does not batch the ops.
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
        whole = [asarray(x) if hasattr(x, "__array__") and is_array(x) else x for x in leaves]

        def body(_: None, slices: dict[int, Tensor]) -> tuple[None, Any]:
            args, kwargs = tree.unflatten(structure, (slices.get(*x) for x in enumerate(whole)))
            return None, f(*args, **kwargs)

        stacked = scan(body, None, sliced)[1]
        ys, shape = tree.flatten(stacked)
        placed = zip(ys, _spread(out_axes, stacked), strict=True)
        return tree.unflatten(
            shape, [y[0] if to is None else moveaxis(y, 0, to) for y, to in placed]
        )

    return mapped
