"""Functions that bring their own gradient."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from unigrad import tree
from unigrad._callbacks import NativeFunction, call_function, name_of, with_output_count
from unigrad._function import Template, separate
from unigrad._library import lib
from unigrad._operands import asarray
from unigrad._status import create
from unigrad._tensor import Tensor, wrap


def _gradients_of(args: Sequence[Any], returned: Any, name: str) -> list[Tensor | None]:
    """A gradient or None for each tensor in `args`, from a result for each argument."""
    several = isinstance(returned, tuple | list) and len(returned) == len(args)
    if len(args) == 1:
        # A lone gradient may come bare, even if it is itself a sequence of one.
        bare = isinstance(args[0], tuple | list) and len(args[0]) == 1
        several = several and (not bare or isinstance(returned[0], tuple | list))
        returned = returned if several else [returned]
    elif not several:
        raise TypeError(f"{name}: the gradient function must return {len(args)} values")
    gradients: list[Tensor | None] = []
    for argument, given in zip(args, returned, strict=True):
        leaves, structure = tree.flatten(argument)
        found = [None] * len(leaves)
        if given is not None:
            found = tree.leaves_like(structure, given, f"{name}: a gradient")
        gradients += [
            None if gradient is None else asarray(gradient, x.dtype)
            for x, gradient in zip(leaves, found, strict=True)
            if isinstance(x, Tensor)
        ]
    return gradients


def custom_gradient(f: Callable[..., tuple[Any, Callable[..., Any]]]) -> Callable[..., Any]:
    """Decorates a function that returns (output, gradient function), to return the output alone.

    The gradient function maps a cotangent like the output to a gradient, or None, for each
    positional argument; keyword arguments are passed as they are. Higher derivatives are those of
    the gradient function. The backward pass calls `f` again to get it, so `f` must be pure.
    """
    name = name_of(f)
    count = 1

    @functools.wraps(f, updated=())
    def decorated(*args: Any, **kwargs: Any) -> Any:
        nonlocal count
        inputs, arguments = separate(args)
        split = len(inputs)
        results: list[Template] = []

        def run(tensors: list[Tensor]) -> tuple[Any, Any, Callable[..., Any]]:
            values = arguments.fill(tensors)
            pair = f(*values, **kwargs)
            if not (isinstance(pair, tuple) and len(pair) == 2 and callable(pair[1])):
                raise TypeError(f"{name}: must return a pair (output, gradient function)")
            return values, *pair

        def forward(tensors: list[Tensor]) -> list[Tensor]:
            outputs, template = separate(run(tensors)[1])
            results[:] = [template]
            return outputs

        def backward(tensors: list[Tensor]) -> list[Tensor | None]:
            values, _, gradient = run(tensors[:split])
            cotangent = results[0].fill(tensors[split + results[0].count :])
            return _gradients_of(values, gradient(cotangent), name)

        def attempt(num_outputs: int) -> list[Tensor]:
            halves = (
                NativeFunction(name, forward, num_outputs),
                NativeFunction(f"{name}_gradient", backward, split, retained=True),
            )
            whole = create(
                lib.UG_WithCustomGradient, lib.UG_DeleteFunction, *(h.handle for h in halves)
            )
            return [wrap(output) for output in call_function(whole, inputs, num_outputs)]

        outputs = with_output_count(attempt, count)
        count = len(outputs)
        return results[0].fill(outputs)

    return decorated
