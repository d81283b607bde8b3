"""What NumPy's functions do with a tensor. Converting it would cut it off from its gradient.

`ug` is the package, whose functions stand in for NumPy's of the same name.
"""

import contextlib
import inspect
from types import ModuleType
from typing import Any

import numpy as np

from unigrad import tree
from unigrad._context import is_plain, is_tracked
from unigrad._errors import LostGradientError
from unigrad._tensor import Tensor, elements, lost_gradient

_ARRAY: Any = np.empty(0)


def _at_stake(nest: Any) -> Tensor | None:
    """The first tensor that is being differentiated."""
    tensors = (x for x in tree.leaves(nest) if isinstance(x, Tensor))
    return next((x for x in tensors if is_tracked(x._handle)), None)


def _has_no_slope(result: Any) -> bool:
    """Whether it is all truth values, integers or text. None means that the work went elsewhere."""
    return result is not None and all(
        leaf.dtype.kind in "biuSU"
        if isinstance(leaf, np.ndarray | np.generic)
        else isinstance(leaf, int | str | np.dtype)
        for leaf in tree.leaves(result)
    )


def call_ufunc(
    ug: ModuleType, ufunc: np.ufunc, method: str, inputs: Any, kwargs: dict[str, Any]
) -> Any:
    """This is also how `array + tensor` arrives."""
    if method == "__call__" and not kwargs and ufunc.__name__ in ug.__all__:
        return getattr(ug, ufunc.__name__)(*inputs)
    if method == "at" and isinstance(inputs[0], Tensor):
        return NotImplemented  # It would write to the elements, read-only or not.
    tracked = None if is_plain() else _at_stake((inputs, kwargs))
    written = inputs[0] if method == "at" else kwargs.get("out", ())
    if tracked is not None and not _has_no_slope(written):
        raise lost_gradient(tracked, f"NumPy's {ufunc.__name__} in place")
    arrays, named = tree.map(lambda x: elements(x) if type(x) is Tensor else x, (inputs, kwargs))
    result = getattr(ufunc, method)(*arrays, **named)
    if tracked is not None and method != "at" and not _has_no_slope(result):
        raise lost_gradient(tracked, f"NumPy's {ufunc.__name__}")
    return result


def _namesake(ug: ModuleType, function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """The package's function of the same name, if there is one and it takes these arguments."""
    module = {"numpy": ug, "numpy.fft": ug.fft, "numpy.linalg": ug.linalg}.get(function.__module__)
    if module is None:
        return None
    ours: Any = getattr(module, function.__name__, None)
    try:
        inspect.signature(ours).bind(*args, **kwargs)
    except TypeError:
        return None
    return ours


def _read_only(leaf: Any) -> Any:
    if isinstance(leaf, np.ndarray):
        leaf = leaf.view()
        leaf.flags.writeable = False
    return elements(leaf) if isinstance(leaf, Tensor) else leaf


def _by_numpy(function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    return _ARRAY.__array_function__(function, (np.ndarray,), args, kwargs)


def call_function(ug: ModuleType, function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """Outside tapes and traces nothing is lost, and the caller expects NumPy's result."""
    if is_plain():
        return _by_numpy(function, args, kwargs)
    # `zeros_like` and its kin read no elements of their example, and their result is written to.
    if function.__name__.endswith("_like") and args and _at_stake((args[1:], kwargs)) is None:
        return _by_numpy(function, (tree.map(_read_only, args[0]), *args[1:]), kwargs)
    if ours := _namesake(ug, function, args, kwargs):
        return ours(*args, **kwargs)
    try:
        return _by_numpy(function, args, kwargs)  # It may use only the tensor's own methods.
    except LostGradientError:
        if (tracked := _at_stake((args, kwargs))) is None:
            raise
    # A comparison or a search, such as `allclose` or `nonzero`, loses nothing.
    with contextlib.suppress(ValueError, TypeError):
        result = _by_numpy(function, *tree.map(_read_only, (args, kwargs)))
        if _has_no_slope(result):
            return result
    raise lost_gradient(tracked, f"NumPy's {function.__name__}")
