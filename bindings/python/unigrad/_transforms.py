"""Functions of functions, as in JAX. They compose, with each other and with `function`."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from unigrad import raw_ops, tree
from unigrad._callbacks import NativeFunction, name_of, outputs_of
from unigrad._creation import zeros
from unigrad._function import is_array
from unigrad._library import lib
from unigrad._operands import asarray, counted, handles, operand
from unigrad._status import create
from unigrad._tape import Pullback, Pushforward, Tape, seeds_like
from unigrad._tensor import Tensor, alias, describe, known_shape, with_weakness

_Callable: TypeAlias = Callable[..., Any]
Argnums: TypeAlias = int | Sequence[int]


def _source(leaf: Any) -> Tensor:
    x = operand(leaf) if is_array(leaf) else None
    if x is None or x.dtype.kind not in "fc":
        found = type(leaf).__name__ if x is None else describe(x)
        raise TypeError(f"only floats can be differentiated by, not {found}")
    return x


def _like(tensors: Sequence[Any], models: Sequence[Tensor]) -> list[Tensor]:
    """The first of the tensors, each as weak as its model."""
    return [with_weakness(x, model._weak) for x, model in zip(tensors, models, strict=False)]


class _Subject:
    """A function at a point, as the library takes it: from a list of tensors to another."""

    def __init__(self, f: _Callable, primals: Sequence[Any], has_aux: bool) -> None:
        self._f, self._has_aux = f, has_aux
        leaves, self.structure = tree.flatten(primals)
        self.xs = [_source(leaf) for leaf in leaves]
        # These are known once it has run.
        self.ys: list[Tensor] = []
        self.output_structure: tree.Structure = None
        self.aux: Any = None

    def run(self, tensors: list[Tensor]) -> list[Tensor]:
        output = self._f(*tree.unflatten(self.structure, _like(tensors, self.xs)))
        if self._has_aux:
            if not (isinstance(output, tuple | list) and len(output) == 2):
                raise TypeError("with has_aux, the function must return a pair (output, aux)")
            output, self.aux = output
        leaves, self.output_structure = tree.flatten(output)
        self.ys = [operand(leaf) for leaf in leaves]
        return self.ys

    def run_holomorphic(self, tensors: list[Tensor]) -> list[Tensor]:
        """The real parts of the outputs, whose gradients are the complex derivatives."""
        ys = self.run(tensors)
        for x in self.xs + ys:
            if x.dtype.kind != "c":
                raise TypeError(
                    f"holomorphic needs complex arguments and outputs, not {describe(x)}"
                )
        return [raw_ops.Real(y) for y in ys]

    def run_for_scalar(self, holomorphic: bool, tensors: list[Tensor]) -> list[Tensor]:
        """What to differentiate, and last the output."""
        ys = self.run_holomorphic(tensors) if holomorphic else self.run(tensors)
        y = tree.unflatten(self.output_structure, ys)
        if not isinstance(y, Tensor) or y.shape or y.dtype.kind != "f":
            found = describe(y) if isinstance(y, Tensor) else type(y).__name__
            raise TypeError(f"a gradient needs an output that is a float scalar, not {found}")
        return ys + self.ys if holomorphic else ys

    def transformed(
        self, transform: Any, model: _Callable, tangents: list[Tensor] | None = None
    ) -> list[Any]:
        """The outputs of one of the library's transforms of `model`, by all its arguments."""
        inputs = self.xs + (tangents or [])
        if not self.xs:  # A nest may be empty, but a transform needs an argument.
            inputs = [asarray(0.0)] * (1 if tangents is None else 2)
        native = NativeFunction(name_of(self._f), model)
        arguments = counted(range(max(len(self.xs), 1)))
        derivative = create(transform, lib.UG_DeleteFunction, native.handle, *arguments)
        return outputs_of(lib.UG_CallVariadic, derivative, *handles(inputs))

    def record(self) -> tuple[Tape, list[Tensor], list[Tensor]]:
        """A persistent tape of one run, with its sources and targets."""
        with Tape(persistent=True, zero_gradients=True) as tape:
            # As new tensors, so that other uses of the same ones do not count.
            sources = [raw_ops.Identity(x) for x in self.xs]
            tape.watch(sources)
            ys = self.run([alias(x, x._weak) for x in sources])  # It may donate them.
        return tape, sources, ys

    def vectors(self, tangents: Sequence[Any]) -> list[Tensor]:
        given = zip(self.xs, seeds_like(self.structure, tangents, "the tangents"), strict=True)
        return [raw_ops.ZerosLike(x) if v is None else asarray(v, x.dtype) for x, v in given]

    def like_tangents(self, tangents: Sequence[Tensor | None]) -> Any:
        found = zip(self.ys, tangents, strict=True)
        return self.like_outputs([raw_ops.ZerosLike(y) if v is None else v for y, v in found])

    def like_primals(self, tensors: Sequence[Any]) -> Any:
        return tree.unflatten(self.structure, _like(tensors, self.xs))

    def like_outputs(self, tensors: Sequence[Any]) -> Any:
        return tree.unflatten(self.output_structure, _like(tensors, self.ys))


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

    partial.__name__ = name_of(f)
    return partial, args[chosen[0]] if single else tuple(args[i] for i in chosen)


def value_and_grad(
    f: _Callable, argnums: Argnums = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Callable:
    """A function that returns `f`'s scalar output, and its gradient for some arguments.

    A gradient has the structure of its argument, which may be a nest; with several `argnums` there
    is a tuple of them. With `has_aux`, `f` returns (output, aux), and the result is
    ((output, aux), gradient). `holomorphic` promises that `f` is, and lets its output be complex.
    """

    @functools.wraps(f, updated=())
    def differentiated(*args: Any, **kwargs: Any) -> Any:
        partial, point = _select(f, argnums, args, kwargs)
        subject = _Subject(partial, [point], has_aux)
        model = functools.partial(subject.run_for_scalar, holomorphic)
        results = subject.transformed(lib.UG_NewValueAndGradient, model)[holomorphic:]
        y = subject.like_outputs(results)
        return (y, subject.aux) if has_aux else y, subject.like_primals(results[1:])[0]

    return differentiated


def grad(
    f: _Callable, argnums: Argnums = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Callable:
    """Like `value_and_grad` without the output. With `has_aux` the result is (gradient, aux)."""
    both = value_and_grad(f, argnums, has_aux, holomorphic)

    @functools.wraps(f, updated=())
    def gradient(*args: Any, **kwargs: Any) -> Any:
        value, result = both(*args, **kwargs)
        return (result, value[1]) if has_aux else result

    return gradient


def vjp(f: _Callable, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`f(*primals)`, a function from a cotangent like it to a tuple like `primals`, and any aux."""
    subject = _Subject(f, primals, has_aux)
    tape, sources, ys = subject.record()
    sweep, inputs, outputs = Pullback(tape, sources), subject.structure, subject.output_structure

    def pull_back(cotangent: Any) -> Any:
        # Outputs that are not floats have no derivative, and their cotangents are ignored.
        pairs = zip(ys, seeds_like(outputs, cotangent, "the cotangent"), strict=True)
        seeded = [(y, seed) for y, seed in pairs if y.dtype.kind in "fc" and seed is not None]
        seeds: list[Tensor | None] = [asarray(seed, y.dtype) for y, seed in seeded]
        return tree.unflatten(inputs, sweep([y for y, _ in seeded], seeds))

    output = subject.like_outputs(ys)
    return (output, pull_back, subject.aux) if has_aux else (output, pull_back)


def jvp(
    f: _Callable, primals: Sequence[Any], tangents: Sequence[Any], has_aux: bool = False
) -> tuple[Any, ...]:
    """`f(*primals)`, its derivative along `tangents`, and any aux."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError("jvp: primals and tangents must be tuples or lists, of an item an argument")
    subject = _Subject(f, primals, has_aux)
    results = subject.transformed(lib.UG_NewJvp, subject.run, subject.vectors(tangents))
    tangent = subject.like_tangents(results[len(subject.ys) :])
    output = subject.like_outputs(results)
    return (output, tangent, subject.aux) if has_aux else (output, tangent)


def linearize(f: _Callable, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`f(*primals)`, a compiled function from tangents like `primals` to one like it, and any aux.

    That function does not run `f` again.
    """
    subject = _Subject(f, primals, has_aux)
    tape, sources, ys = subject.record()
    linear = Pushforward(tape, ys, sources)

    def push_forward(*tangents: Any) -> Any:
        return subject.like_tangents(linear(subject.vectors(tangents)))

    output = subject.like_outputs(ys)
    return (output, push_forward, subject.aux) if has_aux else (output, push_forward)


def _jacobian(
    transform: Any, f: _Callable, argnums: Argnums, has_aux: bool, holomorphic: bool
) -> _Callable:
    @functools.wraps(f, updated=())
    def derivative(*args: Any, **kwargs: Any) -> Any:
        partial, point = _select(f, argnums, args, kwargs)
        subject = _Subject(partial, [point], has_aux)
        if holomorphic:  # Forward mode would need real arguments.
            blocks = subject.transformed(lib.UG_NewJacobianReverse, subject.run_holomorphic)
        else:
            blocks = subject.transformed(transform, subject.run)

        def row(i: int, y: Tensor) -> Any:
            if y.dtype.kind in "fc":
                return subject.like_primals(
                    blocks[i * len(subject.xs) : (i + 1) * len(subject.xs)]
                )[0]
            none = [zeros(known_shape(y) + known_shape(x), x.dtype) for x in subject.xs]
            return subject.like_primals(none)[0]

        rows = [row(i, y) for i, y in enumerate(subject.ys)]
        result = tree.unflatten(subject.output_structure, rows)
        return (result, subject.aux) if has_aux else result

    return derivative


def jacobian(
    f: _Callable, argnums: Argnums = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Callable:
    """A function that returns the derivative of each output by each chosen argument.

    The result is a nest like the outputs of nests like the arguments. A block has the output's
    shape followed by the argument's. It takes one batch of passes, in the cheaper direction.
    """
    return _jacobian(lib.UG_NewJacobian, f, argnums, has_aux, holomorphic)


def jacfwd(
    f: _Callable, argnums: Argnums = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Callable:
    """`jacobian` by a forward pass for each element of the arguments, which keeps no tape."""
    return _jacobian(lib.UG_NewJacobianForward, f, argnums, has_aux, holomorphic)


def jacrev(
    f: _Callable, argnums: Argnums = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Callable:
    """`jacobian` by a backward pass for each element of the outputs."""
    return _jacobian(lib.UG_NewJacobianReverse, f, argnums, has_aux, holomorphic)


def hessian(
    f: _Callable, argnums: Argnums = 0, has_aux: bool = False, holomorphic: bool = False
) -> _Callable:
    """The Jacobian of the Jacobian: forward over reverse."""
    return jacfwd(jacrev(f, argnums, has_aux, holomorphic), argnums, has_aux, holomorphic)
