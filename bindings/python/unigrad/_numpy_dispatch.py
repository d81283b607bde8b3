"""What NumPy's functions do with a tensor. Converting it would cut it off from its gradient."""

import inspect
import warnings
from typing import Any

import numpy as np

import unigrad as ug
from unigrad import tree
from unigrad._context import current_tape, is_plain
from unigrad._tensor import Tensor

_ARRAY: Any = np.empty(0)


def _holds_floats(nest: Any, kinds: Any) -> bool:
    return any(isinstance(leaf, kinds) and leaf.dtype.kind == "f" for leaf in tree.leaves(nest))


def _from_numpy(name: str, arguments: Any, result: Any) -> Any:
    """A result that NumPy has computed, with a warning if a tape should have seen that."""
    if (
        current_tape()
        and _holds_floats(arguments, Tensor)
        and _holds_floats(result, np.ndarray | np.generic)
    ):
        message = (
            f"NumPy computed this {name} itself, so no gradient flows through it. Use unigrad's "
            "functions, on tensors and not in place; or pass x.numpy() if a constant is meant"
        )
        warnings.warn(message, RuntimeWarning, stacklevel=4)
    return result


def call_ufunc(ufunc: np.ufunc, method: str, inputs: Any, kwargs: dict[str, Any]) -> Any:
    """This is also how `array + tensor` arrives."""
    if method == "__call__" and not kwargs and ufunc.__name__ in ug.__all__:
        return getattr(ug, ufunc.__name__)(*inputs)
    if method == "at" and isinstance(inputs[0], Tensor):
        return NotImplemented  # It would write to the elements, read-only or not.
    arrays, named = tree.map(lambda x: x.numpy() if isinstance(x, Tensor) else x, (inputs, kwargs))
    return _from_numpy(ufunc.__name__, inputs, getattr(ufunc, method)(*arrays, **named))


def _namesake(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """The package's function of the same name, if there is one and it takes these arguments."""
    module = {"numpy": ug, "numpy.linalg": ug.linalg}.get(function.__module__)
    if module is None:
        return None
    ours: Any = getattr(module, function.__name__, None)
    try:
        inspect.signature(ours).bind(*args, **kwargs)
    except TypeError:
        return None
    return ours


def call_function(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Outside tapes and traces nothing is lost, and the caller expects NumPy's result."""
    # What `zeros_like` and its kin return has no gradient to lose, and is often written to.
    at_stake = not is_plain() and not function.__name__.endswith("_like")
    if at_stake and (ours := _namesake(function, args, kwargs)):
        return ours(*args, **kwargs)
    result = _ARRAY.__array_function__(function, (np.ndarray,), args, kwargs)
    return _from_numpy(function.__name__, (args, kwargs), result) if at_stake else result
