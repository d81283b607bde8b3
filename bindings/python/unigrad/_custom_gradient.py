"""Functions that bring their own gradient."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from unigrad import tree
from unigrad._callbacks import Answer, NativeFunction, name_of, outputs_of
from unigrad._function import Template, separate
from unigrad._library import lib
from unigrad._operands import asarray, handles
from unigrad._tensor import Tensor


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
    the gradient function, which may use anything that `f` has computed. `f` runs once.
    """
    name = name_of(f)

    @functools.wraps(f, updated=())
    def decorated(*args: Any, **kwargs: Any) -> Any:
        inputs, arguments = separate(args)
        templates: list[Template] = []

        def forward(tensors: list[Tensor]) -> Answer:
            values = arguments.fill(tensors)
            pair = f(*values, **kwargs)
            if not (isinstance(pair, tuple) and len(pair) == 2 and callable(pair[1])):
                raise TypeError(f"{name}: must return a pair (output, gradient function)")
            outputs, template = separate(pair[0])
            templates.append(template)
            gradient, first = pair[1], len(tensors) + len(outputs)

            def backward(given: list[Tensor]) -> list[Tensor | None]:
                return _gradients_of(values, gradient(template.fill(given[first:])), name)

            return Answer(outputs, backward=backward)

        native = NativeFunction(name, forward, new=lib.UG_NewCustomGradientFunction)
        results = outputs_of(lib.UG_CallVariadic, native.handle, *handles(inputs))
        return templates[0].fill(results)

    return decorated
