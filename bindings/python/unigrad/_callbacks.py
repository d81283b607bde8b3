"""Python functions as `UG_Function`s."""

import contextvars
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

from unigrad._context import Entered, current, keepers
from unigrad._keeping import Keeper, find, keep, release
from unigrad._library import Handle, ffi, lib
from unigrad._operands import handles, new_handles
from unigrad._status import call, callback, create, encode
from unigrad._tensor import Tensor, wrap

Outputs: TypeAlias = Sequence[Tensor | None]
Model: TypeAlias = Callable[[list[Tensor]], Outputs]


class Answer(NamedTuple):
    """What a model returns if it has more to say than its outputs."""

    outputs: Outputs
    note: Any = None  # Comes back with each call that runs this trace.
    backward: Model | None = None  # From inputs, outputs and cotangents to gradients.
    jvp: Model | None = None  # In its place: from inputs, outputs and tangents to tangents.


def emit(
    scope: Handle, model: Callable[..., Any], inputs: Handle, count: int, held: tuple[Keeper, ...]
) -> Any:
    arguments = [wrap(lib.UG_RetainTensor(inputs[i])) for i in range(count)]

    def run() -> Any:
        context = create(lib.UG_NewUnscoped, lib.UG_DeleteContext, scope)
        with Entered(context, held, is_callback=True):
            return model(arguments)

    # In a copy of the variables, so that no interrupt can leave a closed scope current.
    return contextvars.copy_context().run(run)


def hand_over(scope: Handle, results: Outputs, outputs: Handle, count: int) -> None:
    for i, result in zip(range(count), results, strict=True):
        if result is not None:
            call(lib.UG_AddToScope, scope, result._handle)
            outputs[i] = result._handle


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
    results = emit(scope, ffi.from_handle(user), inputs, num_inputs, keepers())
    hand_over(scope, results, outputs, num_outputs)


@callback("UG_Model")
def _run_backward(
    scope: Handle,
    inputs: Handle,
    num_inputs: int,
    outputs: Handle,
    num_outputs: int,
    user: Handle,
    status: Handle,
) -> None:
    # The tapes that record this are current, or else were when the forward function ran.
    kept = find(user)
    held = tuple({id(keeper): keeper for keeper in kept.keepers + keepers()}.values())
    hand_over(scope, emit(scope, kept.value, inputs, num_inputs, held), outputs, num_outputs)


@callback("UG_VariadicModel")
def _run_variadic(
    scope: Handle,
    inputs: Handle,
    num_inputs: int,
    key: Handle,
    key_bytes: int,
    results: Handle,
    user: Handle,
    status: Handle,
) -> None:
    model, keeper, traced = ffi.from_handle(user)
    held = (keeper,) if traced else (*keepers(), keeper)
    answer = emit(scope, model, inputs, num_inputs, held)
    outputs, note, backward, jvp = answer if type(answer) is Answer else Answer(answer)
    call(lib.UG_SetResults, results, *handles(outputs))
    if note is not None:
        call(lib.UG_SetResultsNote, results, keep(note, (keeper,)), release)
    if backward is not None:
        call(lib.UG_SetResultsGradient, results, _run_backward, keep(backward, held), release)
    if jvp is not None:
        call(lib.UG_SetResultsJvp, results, _run_backward, keep(jvp, held), release)


class NativeFunction:
    """A `UG_Function` that runs a model: by default in its caller's context, untraced.

    The model lives as long as this object, which lets the collector see cycles through it.
    """

    def __init__(
        self,
        name: str,
        model: Callable[[list[Tensor]], Outputs | Answer],
        mode: str = "eager",
        new: Any = lib.UG_NewVariadicFunction,
    ) -> None:
        self.keeper: Keeper = {}
        self._user = ffi.new_handle((model, self.keeper, mode != "eager"))
        description = (encode(name), encode(mode), _run_variadic, self._user, ffi.NULL)
        self.handle = create(new, lib.UG_DeleteFunction, *description)


def outputs_of(variadic_call: Any, *arguments: Any) -> list[Any]:
    """Makes a call that gives `UG_Results`, in the current context. An absent output is None."""
    context = current()
    results = create(variadic_call, lib.UG_DeleteResults, context, *arguments)
    outputs = new_handles(lib.UG_NumResults(results))
    call(lib.UG_GetResults, context, results, outputs, len(outputs))
    return [wrap(output) if output else None for output in outputs]


def name_of(function: Any) -> str:
    """A name that is fit for a graph."""
    name = getattr(function, "__name__", "").strip("<>_")
    return name if name.isascii() and name.isidentifier() and name[0].isalpha() else "function"
