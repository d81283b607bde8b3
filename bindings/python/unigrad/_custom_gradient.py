"""Functions that bring their own derivative."""

import contextlib
import functools
import inspect
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from unigrad import tree
from unigrad._callbacks import Answer, NativeFunction, name_of, outputs_of
from unigrad._custom_op import pure_callback
from unigrad._errors import TracedValueError
from unigrad._function import Template, is_array, separate
from unigrad._library import lib
from unigrad._operands import asarray, handles
from unigrad._tensor import Tensor
from unigrad._vmap import batches_eagerly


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
        batched = batches_eagerly.get()

        def of_example(xs: list[Any], upstreams: list[Any]) -> list[Any]:
            values = arguments.fill(map(asarray, xs))
            returned = f(*values, **kwargs)[1](templates[0].fill(map(asarray, upstreams)))
            found = zip(_gradients_of(values, returned, name), xs, strict=True)
            return [np.zeros_like(x) if g is None else g for g, x in found]

        def forward(tensors: list[Tensor]) -> Answer:
            values = arguments.fill(tensors)
            pair = f(*values, **kwargs)
            if not (isinstance(pair, tuple) and len(pair) == 2 and callable(pair[1])):
                raise TypeError(f"{name}: must return a pair (output, gradient function)")
            outputs, template = separate(pair[0])
            templates.append(template)
            gradient, first = pair[1], len(tensors) + len(outputs)

            def backward(given: list[Tensor]) -> list[Tensor | None]:
                try:
                    return _gradients_of(values, gradient(template.fill(given[first:])), name)
                except TracedValueError:
                    if not batched or batches_eagerly.get():
                        raise
                # It reads elements, and it is too late for vmap to start again with a loop.
                xs = given[: len(tensors)]
                return list(pure_callback(of_example, xs, xs, given[first:]))

            return Answer(outputs, backward=backward)

        native = NativeFunction(name, forward, new=lib.UG_NewCustomGradientFunction)
        results = outputs_of(lib.UG_CallVariadic, native.handle, *handles(inputs))
        return templates[0].fill(results)

    return decorated


class custom_jvp:
    """Decorates a function whose derivative `defjvp` then gives, for both modes, as in JAX.

    The arguments at `nondiff_argnums` have no derivative, and may be any objects.
    """

    def __init__(self, f: Callable[..., Any], nondiff_argnums: Sequence[int] = ()) -> None:
        functools.update_wrapper(self, f, updated=())
        self._f, self._fixed = f, sorted(nondiff_argnums)
        self._rule: Callable[..., tuple[Any, Any]] | None = None

    def defjvp(self, rule: Callable[..., tuple[Any, Any]]) -> Callable[..., tuple[Any, Any]]:
        """Sets rule(*nondiff arguments, primals, tangents) -> (output, its tangent).

        Both are tuples of the other arguments. The rule must be linear in the tangents.
        """
        self._rule = rule
        return rule

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        name, rule = name_of(self._f), self._rule
        if rule is None:
            raise TypeError(f"{name}: defjvp has not been called")
        with contextlib.suppress(ValueError):  # Some built-in functions have no signature.
            bound = inspect.signature(self._f).bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        if kwargs:
            raise TypeError(f"{name}: a custom_jvp cannot take {sorted(kwargs)} by keyword only")
        fixed = [args[i] for i in self._fixed]
        inputs, arguments = separate(tuple(x for i, x in enumerate(args) if i not in self._fixed))
        templates: list[Template] = []

        def forward(tensors: list[Tensor]) -> Answer:
            values = list(arguments.fill(tensors))
            for position, value in zip(self._fixed, fixed, strict=True):
                values.insert(position, value)
            output = self._f(*values)
            outputs, template = separate(output)
            templates.append(template)
            count, dtypes = len(tensors), [y.dtype for y in outputs]
            leaves, structure = tree.flatten(output)
            arrays = [is_array(leaf) for leaf in leaves]

            def jvp(given: list[Tensor]) -> list[Tensor | None]:
                point, tangents = given[:count], given[count + len(dtypes) :]
                pair = rule(*fixed, arguments.fill(point), arguments.fill(tangents))
                if not (isinstance(pair, tuple | list) and len(pair) == 2):
                    raise TypeError(f"{name}: the rule must return a pair (output, tangent)")
                found = tree.leaves_like(structure, pair[1], f"{name}: the tangent")
                typed = zip(itertools.compress(found, arrays), dtypes, strict=True)
                return [None if v is None else asarray(v, dtype) for v, dtype in typed]

            return Answer(outputs, jvp=jvp)

        native = NativeFunction(name, forward, new=lib.UG_NewCustomGradientFunction)
        results = outputs_of(lib.UG_CallVariadic, native.handle, *handles(inputs))
        return templates[0].fill(results)
