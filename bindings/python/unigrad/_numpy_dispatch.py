"""What NumPy's functions do with a tensor. Converting it would cut it off from its gradient."""

import inspect
from typing import Any

import numpy as np

import unigrad as ug
from unigrad import tree
from unigrad._context import is_plain
from unigrad._tensor import Tensor

_ARRAY: Any = np.empty(0)


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Any, kwargs: dict[str, Any]) -> Any:
    """This is also how `array + tensor` arrives."""
    if method == "__call__" and not kwargs and ufunc.__name__ in ug.__all__:
        return getattr(ug, ufunc.__name__)(*inputs)
    if method == "at" and isinstance(inputs[0], Tensor):
        return NotImplemented  # It would write to the elements, read-only or not.
    inputs, kwargs = tree.map(lambda x: x.numpy() if isinstance(x, Tensor) else x, (inputs, kwargs))
    return getattr(ufunc, method)(*inputs, **kwargs)


def _namesake(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """The package's function of the same name, if there is one and it takes these arguments."""
    module = {"numpy": ug, "numpy.linalg": ug.linalg}.get(function.__module__)
    # What `zeros_like` and its kin return has no gradient to lose, and is often written to.
    if module is None or function.__name__.endswith("_like"):
        return None
    ours: Any = getattr(module, function.__name__, None)
    try:
        inspect.signature(ours).bind(*args, **kwargs)
    except TypeError:
        return None
    return ours


def call_function(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Outside tapes and traces nothing is lost, and the caller expects NumPy's result."""
    if not is_plain() and (ours := _namesake(function, args, kwargs)):
        return ours(*args, **kwargs)
    return _ARRAY.__array_function__(function, (np.ndarray,), args, kwargs)
