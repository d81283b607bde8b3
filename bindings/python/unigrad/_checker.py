"""Checking gradients against finite differences."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, Literal

from unigrad._callbacks import NativeFunction, name_of, run_model
from unigrad._context import current, is_tracing
from unigrad._dtypes import complex128, float32, float64
from unigrad._errors import DeadlineExceededError
from unigrad._function import refreshed, separate
from unigrad._library import Handle, ffi, lib
from unigrad._operands import apply, asarray, handles
from unigrad._status import call, create, decode
from unigrad._tensor import Tensor

_METHODS = {
    "automatic": lib.UG_CHECK_AUTOMATIC,
    "full": lib.UG_CHECK_FULL_JACOBIAN,
    "projections": lib.UG_CHECK_PROJECTIONS,
}
_OUTCOMES = {
    "agrees": lib.UG_CHECK_AGREES,
    "inconclusive": lib.UG_CHECK_INCONCLUSIVE,
    "kink": lib.UG_CHECK_KINK,
    "nan_output": lib.UG_CHECK_NAN_OUTPUT,
    "mismatch": lib.UG_CHECK_MISMATCH,
}


@dataclasses.dataclass(frozen=True)
class CheckReport:
    """What `check_gradients` found. It is true if the check passed, and prints as its summary.

    `counts` has the number of comparisons that were "agrees", "inconclusive", "kink", "nan_output"
    and "mismatch"; only "agrees" and "kink" pass. The fields after it describe the worst one:
    inputs and outputs are numbered as the arrays of their nests, elements in row-major order, and
    -1 stands for a projection.
    """

    passed: bool
    summary: str
    counts: dict[str, int]
    order: int
    input: int
    input_element: int
    output: int
    output_element: int
    analytic: float
    numerical: float

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.summary


class _Retry:
    """Keeps what a model raises in the checker's second try, in float64, from ending the check."""

    def __init__(self, model: Callable[[list[Tensor]], list[Tensor]], num_outputs: int) -> None:
        self._model, self._nothing = model, [None] * num_outputs
        self._begun = self._given_up = False

    def _excuses(self, error: Exception) -> bool:
        return self._begun and not isinstance(error, DeadlineExceededError | MemoryError)

    def run_model(self, tensors: list[Tensor]) -> Sequence[Tensor | None]:
        """Without outputs, the checker tries another way or does without."""
        # In that try the model is traced, or else nothing can be cast to float32.
        self._begun = is_tracing() or asarray(0.0).astype(float32).dtype != float32
        try:
            return self._nothing if self._begun and self._given_up else self._model(tensors)
        except Exception as error:
            if self._excuses(error):
                return self._nothing
            raise

    def check(self, run: Callable[[], Handle]) -> Handle:
        """What a custom gradient's backward function raises passes the model by."""
        try:
            return run()
        except Exception as error:
            if not self._excuses(error):
                raise
        self._given_up = True
        return run()


def check_gradients(
    f: Callable[..., Any],
    *args: Any,
    order: int = 1,
    method: Literal["automatic", "full", "projections"] = "automatic",
    projections: int = 4,
    seed: int = 0,
    rtol: float | None = None,
    atol: float = 0.0,
) -> CheckReport:
    """Compares the derivatives of `f`'s float outputs by its float arguments, up to order 1 or 2,
    with finite differences. A wrong one is reported, not raised: write `assert check_gradients(…)`.

    What cannot be checked does not pass. What float32 leaves in doubt is checked again, with `f`
    called on float64 or else traced. `rtol` is by default 1e-3, or 1e-6 if all is float64.
    16-bit floats are checked in float64 only.
    """
    if method not in _METHODS:
        raise ValueError(f"check_gradients: method is {method!r}, not one of {list(_METHODS)}")
    inputs, arguments = separate(args)

    def model(tensors: list[Tensor]) -> list[Tensor]:
        return separate(f(*arguments.fill(tensors)))[0]

    outputs = model(refreshed(inputs))
    options = create(lib.UG_NewCheckOptions, lib.UG_DeleteCheckOptions)
    call(lib.UG_SetCheckOrder, options, order)
    call(lib.UG_SetCheckMethod, options, _METHODS[method])
    call(lib.UG_SetCheckProjections, options, projections)
    call(lib.UG_SetCheckSeed, options, seed)
    if rtol is None:
        inexact = {x.dtype for x in inputs + outputs if x.dtype.kind in "fc"}
        rtol = 1e-6 if inexact <= {float64, complex128} else 1e-3
    call(lib.UG_SetCheckTolerance, options, rtol, atol)
    retry = _Retry(model, len(outputs))
    function = NativeFunction(name_of(f), retry.run_model)
    subject = (current(), function.handle, *handles(inputs), options)
    report = retry.check(lambda: create(lib.UG_CheckGradients, lib.UG_DeleteCheckReport, *subject))
    return CheckReport(
        passed=bool(lib.UG_CheckPassed(report)),
        summary=decode(lib.UG_CheckSummary(report)),
        counts={name: lib.UG_CheckCount(report, outcome) for name, outcome in _OUTCOMES.items()},
        order=lib.UG_CheckWorstOrder(report),
        input=lib.UG_CheckWorstInput(report),
        input_element=lib.UG_CheckWorstInputElement(report),
        output=lib.UG_CheckWorstOutput(report),
        output_element=lib.UG_CheckWorstOutputElement(report),
        analytic=lib.UG_CheckWorstAnalytic(report),
        numerical=lib.UG_CheckWorstNumerical(report),
    )


def numerical_gradient(f: Callable[..., Any], *args: Any, argnum: int = 0) -> Any:
    """The gradient of the sum of `f`'s output for one argument, by central differences."""
    inputs, argument = separate(args[argnum])

    def model(tensors: list[Tensor]) -> list[Tensor]:
        values = list(args)
        values[argnum] = argument.fill(tensors)
        outputs = separate(f(*refreshed(values)))[0]
        if len(outputs) != 1:
            raise TypeError(f"numerical_gradient: the function returns {len(outputs)} tensors")
        return outputs

    subject = (run_model, ffi.new_handle(model), *handles(inputs))
    return argument.fill(
        apply(lib.UG_NumericalGradient, False, *subject, i, False) for i in range(len(inputs))
    )
