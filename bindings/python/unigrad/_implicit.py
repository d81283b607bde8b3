"""Solutions of equations, whose derivatives follow from the equation and not from the solver."""

from collections.abc import Callable
from typing import Any

from unigrad import tree
from unigrad._callbacks import NativeFunction, name_of
from unigrad._context import current
from unigrad._library import NULL, lib
from unigrad._operands import asarray, handles, new_handles, operand
from unigrad._status import call
from unigrad._tape import stop_gradient
from unigrad._tensor import Tensor, with_weakness, wrap
from unigrad._transforms import jvp


class _Unknowns:
    """A nest of floats, as the list of tensors that the library takes."""

    def __init__(self, nest: Any) -> None:
        leaves, self._structure = tree.flatten(nest)
        self.tensors = [operand(leaf) for leaf in leaves]

    def nest(self, tensors: list[Tensor]) -> Any:
        weak = [x._weak for x in self.tensors]
        return tree.unflatten(self._structure, map(with_weakness, tensors, weak))

    def leaves(self, nest: Any, what: str) -> list[Tensor]:
        found = zip(tree.leaves_like(self._structure, nest, what), self.tensors, strict=True)
        return [asarray(leaf, x.dtype) for leaf, x in found]

    def function(self, f: Callable[[Any], Any], what: str) -> NativeFunction:
        """`f`, which maps such a nest to another."""
        return NativeFunction(name_of(f), lambda xs: self.leaves(f(self.nest(xs)), what))


def custom_root(
    f: Callable[[Any], Any],
    initial_guess: Any,
    solve: Callable[[Callable[[Any], Any], Any], Any],
    tangent_solve: Callable[[Callable[[Any], Any], Any], Any] | None = None,
) -> Any:
    """`solve(f, initial_guess)`, a nest at which `f` returns a like nest of zeros.

    Its derivatives, by whatever `f` uses, follow from that equation. They factorise the Jacobian of
    `f`, unless there is a `tangent_solve(g, y)`, which returns the x with g(x) = y for a linear g.
    """
    unknowns = _Unknowns(solve(f, stop_gradient(initial_guess)))
    count = len(unknowns.tensors)

    def solve_linear(given: list[Tensor]) -> list[Tensor]:
        assert tangent_solve is not None
        x, y = unknowns.nest(given[:count]), unknowns.nest(given[count:])
        found = tangent_solve(lambda v: jvp(f, (x,), (v,))[1], y)
        return unknowns.leaves(found, "custom_root: the result of tangent_solve")

    residual = unknowns.function(f, "custom_root: the result of f")
    solver = NativeFunction("tangent_solve", solve_linear)
    functions = (residual.handle, NULL if tangent_solve is None else solver.handle)
    outputs = new_handles(count)
    call(lib.UG_ImplicitRoot, current(), *functions, *handles(unknowns.tensors), outputs)
    return unknowns.nest([wrap(output) for output in outputs])


def fixed_point(
    f: Callable[[Any], Any], x0: Any, *, tol: float | None = None, maxiter: int = 1000
) -> Any:
    """Repeats `x = f(x)` on a nest until no element moves by more than `tol * max(1, |x|)`.

    The default is about a hundred rounding errors. The result is NaN if that takes more than
    `maxiter` steps. Its derivatives, by whatever `f` uses, are fixed points too, with no history.
    """
    unknowns = _Unknowns(x0)
    step = unknowns.function(f, "fixed_point: the result of f")
    outputs = new_handles(len(unknowns.tensors))
    request = (step.handle, *handles(unknowns.tensors), outputs, tol or 0.0, maxiter)
    call(lib.UG_FixedPoint, current(), *request)
    return unknowns.nest([wrap(output) for output in outputs])
