"""The context that ops run in: the eager one, or the innermost tape or trace of this task."""

import contextlib
import dataclasses
import functools
import os
import threading
from collections.abc import Iterator
from contextvars import ContextVar
from threading import get_ident
from typing import Any

from unigrad._installed_plugins import find_plugin
from unigrad._keeping import Keeper
from unigrad._library import NULL, Handle, lib
from unigrad._status import call, callback, create, decode, encode, fail_if_raised

__all__ = [
    "deadline", "get_tracing_implementation", "is_tracing", "load_plugin", "set_check_numerics",
    "set_memory_limit", "set_pjrt_plugin", "set_program_cache", "set_tensor_float_32",
    "set_thread_count", "set_tracing_implementation",
]  # fmt: skip

_SECONDS_BETWEEN_POLLS = 0.05
_static_text = functools.cache(decode)


@callback("UG_Poll", for_signals=True)
def _handle_signals(user: Handle, status: Handle) -> None:
    """Python runs the handlers of pending signals on entering any function, so on entering this."""
    fail_if_raised(status)


@dataclasses.dataclass(frozen=True)
class _Settings:
    """A path of None is left to the library, which reads it from the environment."""

    threads: int = 0
    check_numerics: bool = False
    tensor_float_32: bool = False
    pjrt_plugin: str | os.PathLike[str] | None = None
    program_cache: str | os.PathLike[str] | None = None


class _Eager:
    """The contexts at the bottom of every stack. Only the main thread has signals to handle."""

    def __init__(self, settings: _Settings) -> None:
        self.settings = settings
        options = create(lib.UG_NewContextOptions, lib.UG_DeleteContextOptions)
        call(lib.UG_SetThreadCount, options, settings.threads)
        call(lib.UG_SetCheckNumerics, options, bool(settings.check_numerics))
        call(lib.UG_SetTensorFloat32, options, bool(settings.tensor_float_32))
        plugin = settings.pjrt_plugin
        if plugin is None and not os.environ.get("UNIGRAD_PJRT_PLUGIN"):
            plugin = find_plugin()
        if plugin is not None:
            call(lib.UG_SetPjrtPlugin, options, encode(plugin))
        if settings.program_cache is not None:
            call(lib.UG_SetProgramCache, options, encode(settings.program_cache))
        self.plain = create(lib.UG_NewEagerContext, lib.UG_DeleteContext, options)
        polling = (_SECONDS_BETWEEN_POLLS, _handle_signals, NULL, NULL)
        self.polled = create(lib.UG_WithPolling, lib.UG_DeleteContext, self.plain, *polling)


class Entered:
    """Makes a context the current one for a `with` block.

    Tasks and threads that start inside the block may inherit the variable. They skip the context
    once the block has ended, and other threads always do, since it is for one thread at a time.

    `keepers` are those of the tapes and traces that may hold what is made inside.
    """

    __slots__ = ("handle", "is_callback", "keepers", "outer", "tape", "thread")

    def __init__(
        self,
        handle: Handle,
        keepers: tuple[Keeper, ...] = (),
        tape: Any = None,
        is_callback: bool = False,
    ) -> None:
        self.handle, self.keepers, self.tape, self.is_callback = handle, keepers, tape, is_callback
        self.outer = _innermost.get()
        self.thread: int | None = None

    def __enter__(self) -> None:
        self.thread = get_ident()
        _innermost.set(self)

    def __exit__(self, *_: object) -> None:
        self.thread = self.handle = self.tape = None
        self.keepers = ()
        if _innermost.get() is self:  # A generator's block may end inside a later one.
            _innermost.set(self.outer)


_innermost: ContextVar[Entered | None] = ContextVar("unigrad_context", default=None)
_eager = _Eager(_Settings())
_main_thread = threading.main_thread().ident


def _become_main_thread() -> None:
    global _main_thread
    _main_thread = get_ident()


os.register_at_fork(after_in_child=_become_main_thread)


def current() -> Handle:
    entered, thread = _innermost.get(), get_ident()
    while entered is not None:
        if entered.thread == thread:
            return entered.handle
        entered = entered.outer
    return _eager.polled if thread == _main_thread else _eager.plain


def entered_contexts() -> Iterator[Entered]:
    """Those that apply here, from the innermost outwards."""
    entered, thread = _innermost.get(), get_ident()
    while entered is not None:
        if entered.thread == thread:
            yield entered
        entered = entered.outer


def keepers() -> tuple[Keeper, ...]:
    """Those of the tapes and traces that see the current context's ops."""
    innermost = None if _innermost.get() is None else next(entered_contexts(), None)
    return () if innermost is None else innermost.keepers


def eager() -> Handle:
    """A context that computes at once and records nothing, whatever the current one is."""
    return _eager.plain


def is_plain() -> bool:
    """Whether no tape, trace or deadline applies."""
    return current() in (_eager.plain, _eager.polled)


def is_tracked(tensor: Handle) -> bool:
    """Whether a tape that is recording tracks a float tensor, be it a tape around this trace."""
    return _innermost.get() is not None and any(
        lib.UG_IsTracked(entered.handle, tensor) for entered in entered_contexts()
    )


def is_tracing() -> bool:
    """Whether ops now go into a graph instead of running."""
    return _innermost.get() is not None and bool(lib.UG_IsTracing(current()))


def _change(**settings: Any) -> None:
    global _eager
    _eager = _Eager(dataclasses.replace(_eager.settings, **settings))


def set_tracing_implementation(name: str) -> None:
    """Chooses how every `function` runs from now on.

    With "graphdef", the default, it is traced and compiled. With "mlir" a PJRT plug-in compiles it,
    and it runs on one of `devices()`. With "eager" it runs op by op, so that its tensors can be
    printed. A plug-in may add other names.
    """
    call(lib.UG_SetTracingImplementation, encode(name))


def get_tracing_implementation() -> str:
    """The name of the tracing implementation in use."""
    return _static_text(lib.UG_GetTracingImplementation())


def set_thread_count(count: int) -> None:
    """Sets how many threads one op may use. The default, 0, is one for each available CPU."""
    _change(threads=count)


def set_check_numerics(enabled: bool) -> None:
    """If enabled, the first op that produces a NaN or an infinity raises, with its name."""
    _change(check_numerics=enabled)


def set_pjrt_plugin(path: str | os.PathLike[str] | None) -> None:
    """Names the shared library that "mlir" runs on, which is loaded when it is first needed.

    The default, None, is the one in UNIGRAD_PJRT_PLUGIN, or else that of the extra "cuda" or "xla".
    """
    _change(pjrt_plugin=path)


def set_program_cache(folder: str | os.PathLike[str] | None) -> None:
    """Keeps what the PJRT plug-in compiles in a folder, for later processes; with "", nowhere.

    Its entries are machine code, so only those whom you trust may be able to write there. The
    default, None, is the one in UNIGRAD_PROGRAM_CACHE.
    """
    _change(program_cache=folder)


def set_tensor_float_32(enabled: bool) -> None:
    """If enabled, a GPU may round the operands of float32 products to 11 bits, which is faster."""
    _change(tensor_float_32=enabled)


def set_memory_limit(size: int) -> None:
    """Limits the bytes that all tensors may take together. The default, 0, sets no limit."""
    call(lib.UG_SetMemoryLimit, size)


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Loads a shared object that registers ops, for `execute`, or tracing implementations."""
    call(lib.UG_LoadPlugin, encode(path))


@contextlib.contextmanager
def deadline(seconds: float) -> Iterator[None]:
    """A block whose ops raise DeadlineExceededError after `seconds`. Tapes go inside it."""
    with Entered(create(lib.UG_WithDeadline, lib.UG_DeleteContext, current(), seconds)):
        yield
