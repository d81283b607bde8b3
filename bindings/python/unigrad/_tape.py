"""Gradients by tape."""

import os
import threading
from typing import Any

from unigrad import raw_ops, tree
from unigrad._callbacks import outputs_of
from unigrad._context import Entered, current, entered_contexts, is_tracing, keepers
from unigrad._errors import FailedPreconditionError
from unigrad._function import is_array
from unigrad._keeping import Keeper
from unigrad._library import NULL, Handle, lib
from unigrad._operands import asarray, handles, new_handles
from unigrad._status import call, create
from unigrad._tensor import Tensor, wrap


def _tensors(what: str, leaves: list[Any]) -> list[Tensor]:
    for leaf in leaves:
        if not isinstance(leaf, Tensor):
            raise TypeError(
                f"{what} must be a tensor, not {type(leaf).__name__}; convert it with ug.asarray "
                "before it is used"
            )
    return leaves


def seeds_like(structure: tree.Structure, seeds: Any, what: str) -> list[Any]:
    """A seed for each target. For a lone target a list is the seed itself, and not a nest."""
    return [seeds] if structure is None else tree.leaves_like(structure, seeds, what)


class _Turn:
    """The right to use a tape of the library, which is for one thread at a time."""

    def __init__(self) -> None:
        self._lock, self._process = threading.RLock(), os.getpid()

    def take(self, wait: bool) -> None:
        # After a fork the holder may be a thread of the parent, which would never give it back.
        if not self._lock.acquire(blocking=wait and self._process == os.getpid()):
            raise FailedPreconditionError("another thread is using the tape, or one around it")
        self._process = os.getpid()

    def give_back(self) -> None:
        self._lock.release()


class Tape:
    """Records, inside a `with` block, the ops that depend on the tensors that it watches.

    Tapes nest, which gives higher derivatives, and work inside a `function`. A tape gives gradients
    once, unless it is `persistent`. With `zero_gradients`, a source that the targets do not depend
    on gets zeros instead of None.
    """

    def __init__(self, persistent: bool = False, zero_gradients: bool = False) -> None:
        self._flags = (lib.UG_TAPE_PERSISTENT if persistent else 0) | (
            lib.UG_TAPE_ZERO_GRADIENTS if zero_gradients else 0
        )
        self._handle: Handle = None
        self._parent: Handle = None
        self._entered: Entered | None = None
        self._turn = _Turn()
        self._only_borrowed = False
        self._keeper: Keeper = {}
        self._outer_keepers: tuple[Keeper, ...] = ()
        self._callback: Entered | None = None  # The innermost one that it was first used in.

    def __enter__(self) -> "Tape":
        if self._entered is not None:
            raise FailedPreconditionError("the tape is recording already")
        tape = self._native()
        if current() is not self._parent:
            raise FailedPreconditionError(
                "a tape can record only inside the tape or function in which it was first used"
            )
        self._turn.take(wait=True)
        self._entered = Entered(tape, (*self._outer_keepers, self._keeper), self)
        self._entered.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        if self._entered is not None:
            self._entered.__exit__()
            self._entered = None
            self._turn.give_back()

    def watch(self, *tensors: Any) -> None:
        """Records from now on what is computed from these tensors, or nests of them."""
        for tensor in _tensors("what a tape watches", tree.leaves(tensors)):
            self._call(lib.UG_Watch, self._native(), tensor._handle)

    def gradient(self, target: Any, sources: Any, output_gradients: Any = None) -> Any:
        """The gradient of the sum of `target` for each of `sources`, in their structure.

        `target` may be a nest too. `output_gradients`, a nest like it, weights its elements. The
        backward ops are recorded by the tapes around this one; or, if this is called in some other
        tape or trace, by that.
        """
        ys, y_structure = tree.flatten(target)
        xs, x_structure = tree.flatten(sources)
        _tensors("a target or source", ys + xs)
        seeds: list[Tensor | None] = []
        if output_gradients is not None:
            given = seeds_like(y_structure, output_gradients, "output_gradients")
            seeds = [
                None if seed is None else asarray(seed, y.dtype)
                for seed, y in zip(given, ys, strict=True)
            ]
        self._native()
        return tree.unflatten(x_structure, self._sweep(ys, seeds, xs, self._is_at_home()))

    def _is_at_home(self) -> bool:
        """Whether no tape or trace would miss backward ops that go where the forward ops went."""
        if self._callback is not None and self._callback.thread is None:
            return False  # That context has ended.
        if self._entered is not None or current() is self._parent:
            return True
        known = set(map(id, self._outer_keepers))
        return all(id(k) in known for k in keepers()) and not (
            is_tracing() and not lib.UG_IsTracing(self._handle)
        )

    def _sweep(
        self, ys: list[Tensor], seeds: list[Tensor | None], xs: list[Tensor], at_home: bool
    ) -> list[Tensor | None]:
        found = new_handles(len(xs))
        request = (handles(ys)[0], handles(seeds)[0] or NULL, len(ys), *handles(xs), found)
        if at_home:
            self._call(lib.UG_Gradient, self._handle, *request)
        else:
            self._call(lib.UG_GradientInto, current(), self._handle, *request, borrows=True)
        return [wrap(g, x._weak) if g else None for g, x in zip(found, xs, strict=True)]

    def _native(self) -> Handle:
        if self._handle is None:
            self._parent, self._outer_keepers = current(), keepers()
            around = list(entered_contexts())
            self._callback = next((entered for entered in around if entered.is_callback), None)
            # Using this tape uses those around it too.
            self._turn = next((e.tape._turn for e in around if e.tape is not None), self._turn)
            self._handle = create(lib.UG_NewTape, lib.UG_DeleteContext, self._parent, self._flags)
        return self._handle

    def _call(self, function: Any, *arguments: Any, borrows: bool = False) -> None:
        """A call that only `borrows` the records does not reach the contexts around the tape."""
        owner = None if self._callback is None else self._callback.thread
        if not borrows and owner not in (None, threading.get_ident()):
            raise FailedPreconditionError("another thread is using the function around the tape")
        self._turn.take(wait=self._only_borrowed)
        try:
            call(function, *arguments)
        finally:
            self._turn.give_back()


class Pullback:
    """A recording that any thread may sweep into its current context, any number of times."""

    def __init__(self, tape: Tape, sources: list[Tensor]) -> None:
        """Takes over a persistent tape that has finished recording."""
        tape._turn, tape._only_borrowed = _Turn(), True
        self._tape, self._sources = tape, sources

    def __call__(self, ys: list[Tensor], seeds: list[Tensor | None]) -> list[Tensor | None]:
        return self._tape._sweep(ys, seeds, self._sources, at_home=False)


class Pushforward:
    """The derivative of a recording, as a function of tangents that any thread may call."""

    def __init__(self, tape: Tape, ys: list[Tensor], sources: list[Tensor]) -> None:
        self._keepers = (*tape._outer_keepers, tape._keeper)  # Its graph may hold what they do.
        with Entered(current(), self._keepers):
            request = (tape._handle, *handles(ys), *handles(sources))
            self._handle = create(lib.UG_Linearize, lib.UG_DeleteFunction, *request)

    def __call__(self, tangents: list[Tensor]) -> list[Tensor | None]:
        for keeper in keepers():
            keeper.update({id(held): held for held in self._keepers if held is not keeper})
        return outputs_of(lib.UG_CallVariadic, self._handle, *handles(tangents))


def stop_gradient(nest: Any) -> Any:
    """The same values, which no gradient flows back through."""
    return tree.map(lambda leaf: raw_ops.StopGradient(leaf) if is_array(leaf) else leaf, nest)
