"""Python objects that the library holds, such as the gradient function in a tape or a trace.

The collector cannot follow a reference through C, so the library gets only a token. The object is
in the *keeper* of each Python object that stands for a holder: a tape, a function. It goes when the
library releases the token or when those have gone, even if it refers back to them.
"""

import itertools
import weakref
from typing import Any, TypeAlias

from unigrad._errors import FailedPreconditionError
from unigrad._library import Handle, ffi
from unigrad._status import callback

Keeper: TypeAlias = dict[Any, Any]


class Kept:
    __slots__ = ("__weakref__", "keepers", "value")

    def __init__(self, value: Any, keepers: tuple[Keeper, ...]) -> None:
        self.value, self.keepers = value, keepers


_numbers = itertools.count(1)
by_token: weakref.WeakValueDictionary[Handle, Kept] = weakref.WeakValueDictionary()


def keep(value: Any, keepers: tuple[Keeper, ...]) -> Handle:
    """A token for a `user` pointer, whose destructor is `release`."""
    token = ffi.cast("void*", next(_numbers))
    kept = by_token[token] = Kept(value, keepers)
    for keeper in keepers:
        keeper[token] = kept
    return token


def find(token: Handle) -> Kept:
    kept = by_token.get(token)
    if kept is None:
        raise FailedPreconditionError("the tape or function that held a custom gradient has gone")
    return kept


@callback("void(*)(void*)")
def release(token: Handle, take: Any = by_token.pop) -> None:
    # `take` is bound early, as the module's names may be gone by the time that this runs.
    if kept := take(token, None):
        for keeper in kept.keepers:
            keeper.pop(token, None)
