"""Python functions as `UG_Function`s."""

import contextvars
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from unigrad._context import Entered, current
from unigrad._library import NULL, Handle, ffi, lib
from unigrad._operands import handles, new_handles
from unigrad._status import call, callback, create, encode
from unigrad._tensor import Tensor, wrap

Model: TypeAlias = Callable[[list[Tensor]], Sequence[Tensor | None]]
_Result = TypeVar("_Result")

# The models of the functions that the library may call after Python has let go of them.
_retained: set[Handle] = set()


class _Miscounted(Exception):
    """A model returned `count` values, for which its function has no room."""

    def __init__(self, count: int) -> None:
        self.count = count


def _emit(scope: Handle, model: Model, arguments: list[Tensor]) -> Sequence[Tensor | None]:
    with Entered(create(lib.UG_NewUnscoped, lib.UG_DeleteContext, scope)):
        return model(arguments)


@callback("UG_Model")
def run_model(
    scope: Handle,
    inputs: Handle,
    num_inputs: int,
    outputs: Handle,
    num_outputs: int,
    user: Handle,
    status: Handle,
) -> None:
    arguments = [wrap(lib.UG_RetainTensor(inputs[i])) for i in range(num_inputs)]
    # In a copy of the variables, so that no interrupt can leave a closed scope current.
    results = contextvars.copy_context().run(_emit, scope, ffi.from_handle(user), arguments)
    if len(results) != num_outputs:
        raise _Miscounted(len(results))
    for i, result in enumerate(results):
        if result is not None:
            call(lib.UG_AddToScope, scope, result._handle)
            outputs[i] = result._handle


@callback("void(void*)")
def _forget(user: Handle, discard: Callable[[Handle], None] = _retained.discard) -> None:
    discard(user)  # Bound early, as the module's names may be gone by the time that this runs.


class NativeFunction:
    """A `UG_Function` that runs a model: by default in its caller's context, untraced.

    The model lives as long as this object, which lets the collector see cycles through it. That is
    too short only for a function that tapes and graphs keep, which must be `retained`.
    """

    def __init__(
        self, name: str, model: Model, num_outputs: int, mode: str = "eager", retained: bool = False
    ) -> None:
        self._user = ffi.new_handle(model)
        if retained:
            _retained.add(self._user)
        self.handle = create(
            lib.UG_NewFunctionWithImplementation,
            lib.UG_DeleteFunction,
            *(encode(name), encode(mode), run_model, num_outputs),
            *(self._user, _forget if retained else NULL),
        )


def call_function(function: Handle, inputs: Sequence[Tensor], num_outputs: int) -> Handle:
    """Calls a `UG_Function`, and returns an array of references that the caller must take over."""
    outputs = new_handles(num_outputs)
    call(lib.UG_Call, current(), function, *handles(inputs), outputs, num_outputs)
    return outputs


def with_output_count(attempt: Callable[[int], _Result], guess: int) -> _Result:
    """A function declares how many outputs it has, and Python finds out by running it. So this
    tries with a guess, and again if a model proves that wrong."""
    try:
        return attempt(guess)
    except _Miscounted as wrong:
        count = wrong.count
    try:
        return attempt(count)
    except _Miscounted as wrong:
        raise TypeError(f"a function returned {count} tensors, and then {wrong.count}") from None


def name_of(function: Any) -> str:
    """A name that is fit for a graph."""
    name = getattr(function, "__name__", "").strip("<>_")
    return name if name.isascii() and name.isidentifier() and name[0].isalpha() else "function"
