"""Tensors that their holder gives to a call."""

from collections.abc import Sequence
from typing import Any, NoReturn

from unigrad._errors import FailedPreconditionError
from unigrad._library import Handle, lib
from unigrad._tensor import Tensor


class _Donated(Tensor):
    """What a tensor turns into. A class of its own spares all other tensors a check."""

    __slots__ = ()

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise FailedPreconditionError(
            f"{self!r} was donated to a function, and cannot be used any more. Use the function's "
            "result in its place, or donate a copy"
        )

    _handle = property(_refuse)
    __array_ufunc__ = __array_function__ = _refuse

    def __repr__(self) -> str:
        return f"Tensor(<donated {self._dtype}>)"

    __str__ = __repr__


def give_up(tensors: Sequence[Tensor]) -> None:
    """Makes the tensors unusable, and drops their references.

    Whatever else holds the elements, such as a NumPy view, a tape or a call in another thread, has
    a reference too, and the library then leaves them as they are.
    """
    for x in tensors:
        if type(x) is Tensor:  # It may come twice.
            del x._handle
            x.__class__ = _Donated


def take_out(inputs: Sequence[Tensor], donated: Sequence[Tensor]) -> tuple[list[Handle], list[int]]:
    """The handles of a call's inputs, and the positions of those that it must release."""
    given = [x._handle for x in inputs]
    identities = set(map(id, donated))
    taken = [i for i, x in enumerate(inputs) if id(x) in identities]
    for i in taken:
        given[i] = lib.UG_RetainTensor(given[i])
    give_up(donated)
    return given, taken
