"""Gradients by tape."""

import threading
from typing import Any

from unigrad import raw_ops, tree
from unigrad._context import Entered, current, current_tape
from unigrad._errors import FailedPreconditionError
from unigrad._function import is_array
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
        self._lock = threading.RLock()

    def __enter__(self) -> "Tape":
        if self._entered is not None:
            raise FailedPreconditionError("the tape is recording already")
        tape = self._native()
        if current() is not self._parent:
            raise FailedPreconditionError(
                "a tape can record only inside the tape or function in which it was first used"
            )
        self._lock.acquire()  # The library's tape is for one thread at a time.
        self._entered = Entered(tape, self)
        self._entered.__enter__()
        return self

    def __exit__(self, *_: object) -> None:
        if self._entered is not None:
            self._entered.__exit__()
            self._entered = None
            self._lock.release()

    def watch(self, *tensors: Any) -> None:
        """Records from now on what is computed from these tensors, or nests of them."""
        for tensor in _tensors("what a tape watches", tree.leaves(tensors)):
            self._call(lib.UG_Watch, tensor._handle)

    def gradient(self, target: Any, sources: Any, output_gradients: Any = None) -> Any:
        """The gradient of the sum of `target` for each of `sources`, in their structure.

        `target` may be a nest too. `output_gradients`, a nest like it, weights its elements. The
        backward ops are recorded by the tapes around this one.
        """
        ys, y_structure = tree.flatten(target)
        xs, x_structure = tree.flatten(sources)
        _tensors("a target or source", ys + xs)
        seeds = []
        if output_gradients is not None:
            given = seeds_like(y_structure, output_gradients, "output_gradients")
            seeds = [
                None if seed is None else asarray(seed, y.dtype)
                for seed, y in zip(given, ys, strict=True)
            ]
        found = new_handles(len(xs))
        weights = handles(seeds)[0] or NULL
        self._call(lib.UG_Gradient, handles(ys)[0], weights, len(ys), *handles(xs), found)
        gradients = [wrap(g, x._weak) if g else None for g, x in zip(found, xs, strict=True)]
        return tree.unflatten(x_structure, gradients)

    def _native(self) -> Handle:
        if self._handle is None:
            self._parent = current()
            if outer := current_tape():  # Using this tape uses that one too.
                self._lock = outer._lock
            self._handle = create(lib.UG_NewTape, lib.UG_DeleteContext, self._parent, self._flags)
        return self._handle

    def _call(self, function: Any, *arguments: Any) -> None:
        tape = self._native()
        if not self._lock.acquire(blocking=False):
            raise FailedPreconditionError("another thread is using the tape, or one around it")
        try:
            call(function, tape, *arguments)
        finally:
            self._lock.release()


def stop_gradient(nest: Any) -> Any:
    """The same values, which no gradient flows back through."""
    return tree.map(lambda leaf: raw_ops.StopGradient(leaf) if is_array(leaf) else leaf, nest)
