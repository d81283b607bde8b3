"""Crossing the C boundary: statuses become exceptions, and exceptions travel through C and back."""

import ctypes
import os
import threading
from collections.abc import Callable, Generator
from types import TracebackType
from typing import Any

from unigrad import _errors
from unigrad._library import Handle, ffi, keep_forever, lib, own

_ERRORS = {
    lib.UG_INVALID_ARGUMENT: _errors.InvalidArgumentError,
    lib.UG_DEADLINE_EXCEEDED: _errors.DeadlineExceededError,
    lib.UG_NOT_FOUND: _errors.NotFoundError,
    lib.UG_PERMISSION_DENIED: _errors.PermissionDeniedError,
    lib.UG_RESOURCE_EXHAUSTED: _errors.ResourceExhaustedError,
    lib.UG_FAILED_PRECONDITION: _errors.FailedPreconditionError,
    lib.UG_OUT_OF_RANGE: _errors.OutOfRangeError,
    lib.UG_UNIMPLEMENTED: _errors.UnimplementedError,
    lib.UG_DATA_LOSS: _errors.DataLossError,
}

# Statuses that are OK. A call takes one for itself and returns it only if it succeeds, so neither
# another thread nor a signal handler can meet one that has failed.
idle_statuses: list[Handle] = []


class _InFlight(threading.local):
    """What a callback has raised, until the call that ran it returns."""

    def __init__(self) -> None:
        self.exceptions: list[BaseException] = []


_in_flight = _InFlight()


def new_status() -> Handle:
    status = lib.UG_NewStatus()
    if not status:
        raise MemoryError
    return own(status, lib.UG_DeleteStatus)


def exception_of(status: Handle) -> BaseException:
    """What to raise for a status that has failed."""
    if _in_flight.exceptions:
        return _in_flight.exceptions.pop()
    code = lib.UG_GetCode(status)
    kind, message = _ERRORS.get(code, _errors.Error), decode(lib.UG_GetMessage(status))
    number = lib.UG_GetErrno(status)
    error = _errors.file_error(kind, number, message) if number else kind(message)
    error.code = code
    return error


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a function whose last parameter is a status, and raises if it fails."""
    try:
        status = idle_statuses.pop()
    except IndexError:
        status = new_status()
    result = function(*arguments, status)
    if lib.UG_GetCode(status):
        raise exception_of(status)
    idle_statuses.append(status)
    return result


def create(function: Callable[..., Any], delete: Callable[..., Any], *arguments: Any) -> Handle:
    """The same for a function that makes an object, which Python then owns."""
    return own(call(function, *arguments), delete)


def encode(text: str | os.PathLike[str]) -> bytes:
    """A name or path for C, which would take a null character for its end."""
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise ValueError(f"{text!r} holds a null character")
    return encoded


def decode(text: Handle) -> str:
    return str(ffi.string(text), "utf-8", "replace")


def read_bytes(buffer: Handle) -> bytes:
    """The contents of a `UG_Buffer`."""
    return bytes(ffi.buffer(lib.UG_BufferData(buffer), lib.UG_BufferSize(buffer)))


def take_bytes(buffer: Handle) -> bytes:
    """The same for one that is to be deleted."""
    return read_bytes(own(buffer, lib.UG_DeleteBuffer))


def fail_if_raised(status: Handle) -> None:
    """Fails a callback's status while an exception is on its way out."""
    if _in_flight.exceptions:
        lib.UG_SetStatus(status, lib.UG_CANCELLED, b"a Python callback raised an exception")


def _hold(_: type, exception: BaseException, traceback: TracebackType | None) -> None:
    _in_flight.exceptions[:] = [exception.with_traceback(traceback)]
    if traceback is not None and "status" in traceback.tb_frame.f_locals:
        fail_if_raised(traceback.tb_frame.f_locals["status"])


def callback(ctype: str, for_signals: bool = False) -> Callable[[Callable[..., None]], Handle]:
    """Makes a C function. What it raises fails its `status`, and comes out of the enclosing call.

    A `try` in its body would not do: a signal handler may raise before the first statement. One
    that is `for_signals` is there to let them, and runs only on the main thread.
    """

    def decorate(function: Callable[..., None]) -> Handle:
        try:
            pointer = ffi.callback(ctype, function, onerror=_hold)
        except MemoryError:  # cffi needs memory that is both writable and executable.
            pointer = _through_ctypes(ffi.typeof(ctype), function, for_signals)
        # The library may call it while the interpreter is tearing this module down.
        keep_forever(pointer)
        return pointer

    return decorate


def _through_ctypes(ctype: Any, function: Callable[..., None], for_signals: bool) -> Handle:
    """The same with libffi's own trampolines, which a hardened process may use."""
    cast, parameters = ffi.cast, ctype.args

    def guarded(*words: int) -> None:
        try:
            typed = zip(parameters, words, strict=True)
            function(*[cast(t, word) if t.kind == "pointer" else word for t, word in typed])
        except BaseException as exception:
            _in_flight.exceptions[:] = [exception]
            if parameters[-1] is ffi.typeof("UG_Status*"):
                fail_if_raised(cast(parameters[-1], words[-1]))

    integers = {4: ctypes.c_int32, 8: ctypes.c_int64}
    prototype = ctypes.CFUNCTYPE(None, *[integers[ffi.sizeof(t)] for t in parameters])
    trampoline = prototype(_after_signals(guarded) if for_signals else guarded)
    keep_forever(trampoline)
    return cast(ctype, ctypes.cast(trampoline, ctypes.c_void_p).value)


def _after_signals(function: Callable[..., None]) -> Any:
    """`function`, with pending signals handled first, and what their handlers raise held.

    ctypes would only print that. Only a generator can be entered inside a `try`, so looking up
    `__call__` resumes one.
    """

    def gate() -> Generator[Callable[..., None], Any, None]:
        while True:
            try:
                while True:
                    yield function
            except BaseException as exception:
                _in_flight.exceptions[:] = [exception]

    resumable = gate()
    next(resumable)
    return type("Gate", (), {"__call__": property(resumable.send)})()
