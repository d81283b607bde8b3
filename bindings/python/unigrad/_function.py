"""Tracing and compiling a Python function."""

import functools
import inspect
import types
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeAlias, TypeVar, overload

import numpy as np

from unigrad import raw_ops, tree
from unigrad._callbacks import Answer, NativeFunction, name_of
from unigrad._context import current, get_tracing_implementation, is_tracing, keepers
from unigrad._donation import give_up, take_out
from unigrad._library import lib
from unigrad._operands import handles, new_handles, operand
from unigrad._status import call, exception_of, idle_statuses, new_status, take_bytes
from unigrad._tensor import Tensor, traits, wrap

_Result = TypeVar("_Result")
_Parameters: TypeAlias = int | str | Sequence[int | str]
_MAX_PROGRAMS = 64


def is_array(leaf: Any) -> bool:
    """Whether a leaf is data. Anything else, such as a string or a bool, is part of the program."""
    if isinstance(leaf, Tensor | np.ndarray | float | complex | np.number | np.bool_):
        return True
    return type(leaf) is int or (hasattr(type(leaf), "__array__") and not isinstance(leaf, str))


class Template:
    """A nest without its arrays, which can be filled with other tensors."""

    def __init__(self, structure: tree.Structure, marks: Sequence[Any]) -> None:
        self._unflatten = tree.builder(structure)
        self._weak = [mark for mark in marks if type(mark) is bool]
        self._constants = [(i, mark.value) for i, mark in enumerate(marks) if type(mark) is _Static]
        self.count = len(self._weak)
        # The same as `fill`, for tensors that know whether they are weak.
        self.around = self._with_constants if self._constants else self._unflatten

    def fill(self, tensors: Iterable[Tensor]) -> Any:
        """`tensors` must be new, since they are told whether they are weak."""
        leaves = list(tensors)
        for tensor, weak in zip(leaves, self._weak, strict=True):
            tensor._weak = weak
        return self.around(leaves)

    def _with_constants(self, leaves: list[Any]) -> Any:
        for position, constant in self._constants:
            leaves.insert(position, constant)
        return self._unflatten(leaves)


def _take_apart(nest: Any) -> tuple[list[Tensor], tree.Structure, list[Any]]:
    """The arrays as tensors, the structure, and a mark for each leaf: its weakness, or itself."""
    leaves, structure = tree.flatten(nest)
    tensors: list[Tensor] = []
    marks: list[Any] = []
    for leaf in leaves:
        if type(leaf) is Tensor or is_array(leaf):
            x = leaf if type(leaf) is Tensor else operand(leaf)
            tensors.append(x)
            marks.append(x._weak)
        else:
            marks.append(_Static(leaf))
    return tensors, structure, marks


def separate(nest: Any) -> tuple[list[Tensor], Template]:
    """The arrays of a nest as tensors, and the rest of it."""
    tensors, structure, marks = _take_apart(nest)
    return tensors, Template(structure, marks)


def refreshed(nest: Any) -> Any:
    """The nest with each array as a new tensor, so that tapes can tell `f(x, x)`'s two apart."""
    return tree.map(lambda leaf: raw_ops.Identity(leaf) if is_array(leaf) else leaf, nest)


class _Static:
    """An argument that is never traced, whatever it holds."""

    def __init__(self, value: Any) -> None:
        self.value = value

    def __hash__(self) -> int:
        return hash(_typed(self.value))

    def __eq__(self, other: Any) -> bool:
        return type(other) is _Static and _typed(self.value) == _typed(other.value)


def _typed(value: Any) -> Any:
    """1, 1.0 and True are equal, but make different programs. So do 0.0 and -0.0."""
    if isinstance(value, float):
        return type(value), value.hex()
    if isinstance(value, complex):
        return type(value), value.real.hex(), value.imag.hex()
    return type(value), tuple(map(_typed, value)) if isinstance(value, tuple) else value


class _Program:
    """The library's function for one structure and one value of each static argument. That has
    the traces for the dtypes and shapes, each with a note of how its results nest."""

    def __init__(
        self, body: Callable[..., Any], mode: str, structure: tree.Structure, *marks: Any
    ) -> None:
        arguments = Template(structure, marks)

        def model(inputs: list[Tensor]) -> Answer:
            outputs, template = separate(_run(body, *arguments.fill(inputs)))
            return Answer(outputs, note=(template, list(zip(*map(traits, outputs), strict=True))))

        self._native = NativeFunction(name_of(body), model, mode)

    def run(self, inputs: Sequence[Tensor], donated: Sequence[Tensor] = ()) -> Any:
        native, context = self._native, current()
        for keeper in keepers():  # A tape that records the call holds its custom gradients.
            keeper[id(native.keeper)] = native.keeper
        try:
            status = idle_statuses.pop()
        except IndexError:
            status = new_status()
        if donated:
            given, taken = take_out(inputs, donated)
            results = lib.UG_CallVariadicTaking(
                context, native.handle, given, len(given), taken, len(taken), status
            )
        else:
            given = [x._handle for x in inputs]
            results = lib.UG_CallVariadic(context, native.handle, given, len(given), status)
        if not results:
            raise exception_of(status)
        try:
            template, traits_of_each = native.keeper[lib.UG_ResultsNote(results)].value
            outputs = new_handles(template.count)
            if lib.UG_GetResults(context, results, outputs, template.count, status):
                raise exception_of(status)
        finally:
            lib.UG_DeleteResults(results)
        idle_statuses.append(status)
        return template.around(list(map(wrap, outputs, *traits_of_each)))

    def describe(self, inputs: list[Tensor]) -> str:
        plan = call(lib.UG_DescribePlan, current(), self._native.handle, *handles(inputs))
        return take_bytes(plan).decode()


@functools.cache
def _plain_call(count: int) -> tree.Structure:
    """The structure of a call's arguments, if they are so many leaves and have no keywords."""
    return tree.structure(((0,) * count, None))


def _run(body: Callable[..., Any], args: Sequence[Any], kwargs: dict[str, Any] | None) -> Any:
    def reveal(value: Any) -> Any:
        return value.value if type(value) is _Static else value

    return body(*map(reveal, args), **{name: reveal(x) for name, x in (kwargs or {}).items()})


class _Choice:
    """Some of a function's arguments, whether they come by position or by name."""

    def __init__(self, body: Callable[..., Any], option: str, chosen: Sequence[int | str]) -> None:
        self.positions = {item for item in chosen if not isinstance(item, str)}
        self.names = {item for item in chosen if isinstance(item, str)}
        parameters = inspect.signature(body).parameters if chosen else {}
        any_name = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
        if not any_name and (unknown := self.names - set(parameters)):
            raise ValueError(f"{option}: {name_of(body)} has no {sorted(unknown)}")
        for i, parameter in enumerate(parameters.values()):
            both_ways = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
            if both_ways and (i in self.positions or parameter.name in self.names):
                self.positions.add(i)
                self.names.add(parameter.name)

    def has(self, position: int, count: int) -> bool:
        return position in self.positions or position - count in self.positions


class Function(Generic[_Result]):
    """What `function` returns. Any number of threads may call it."""

    def __init__(
        self,
        body: Callable[..., _Result],
        positions: Sequence[int],
        names: Sequence[str],
        donate: Sequence[int | str] = (),
    ) -> None:
        functools.update_wrapper(self, body, updated=())
        self._body, self._options = body, (tuple(positions), tuple(names), tuple(donate))
        self._static = _Choice(body, "static_argnames", [*positions, *names])
        self._donate = _Choice(body, "donate", donate)
        self._is_plain = not any(self._options)
        self._programs = functools.lru_cache(_MAX_PROGRAMS)(functools.partial(_Program, body))
        if wrong := [item for item in donate if type(item) not in (int, str)]:
            raise TypeError(f"donate takes positions and names, not {wrong[0]!r}")
        static, given = self._static, self._donate
        if both := static.names & given.names or static.positions & given.positions:
            raise ValueError(f"{name_of(body)}: {min(both)!r} cannot be both static and donated")

    def __call__(self, *args: Any, **kwargs: Any) -> _Result:
        mode = get_tracing_implementation()
        if self._is_plain and not (kwargs or mode == "eager" or is_tracing()):
            marks = [x._weak for x in args if type(x) is Tensor]
            if len(marks) == len(args):  # The commonest call needs no nest taken apart.
                result: _Result = self._programs(mode, _plain_call(len(args)), *marks).run(args)
                return result
        arguments = self._mark_static(args, kwargs)
        if is_tracing():  # In another trace it becomes part of that.
            result = refreshed(_run(self._body, *refreshed(arguments)))
        elif mode == "eager":
            fresh = refreshed(arguments)
            give_up(self._donated(*arguments))
            result = refreshed(_run(self._body, *fresh))
        else:
            program, inputs = self._program_for(mode, arguments)
            result = program.run(inputs, self._donated(*arguments))
        return result

    def __get__(self, instance: object, owner: type | None = None) -> Callable[..., _Result]:
        return self if instance is None else types.MethodType(self, instance)

    def __reduce__(self) -> str | tuple[Any, ...]:
        name = getattr(self, "__qualname__", "")
        found: Any = inspect.getmodule(self)
        for part in name.split("."):
            found = getattr(found, part, None)
        if found is self:
            return name  # As a decorator, this has taken the name that the body would go by.
        return Function, (self._body, *self._options)

    def describe_plan(self, *args: Any, **kwargs: Any) -> str:
        """What a call with these arguments would run, an instruction a line, for people to read."""
        mode = get_tracing_implementation()
        mode = "graphdef" if mode == "eager" else mode
        program, inputs = self._program_for(mode, self._mark_static(args, kwargs))
        return program.describe(inputs)

    def _mark_static(self, args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Any, Any]:
        """The positional arguments, and then the others. No keywords are None, a quicker nest."""
        static = self._static
        if not static.positions and not static.names:
            return args, kwargs or None
        return [
            _Static(value) if static.has(i, len(args)) else value for i, value in enumerate(args)
        ], {
            name: _Static(value) if name in static.names else value
            for name, value in kwargs.items()
        }

    def _donated(self, args: Sequence[Any], kwargs: dict[str, Any] | None) -> list[Tensor]:
        donate = self._donate
        if not donate.positions and not donate.names:
            return []
        nests = [value for i, value in enumerate(args) if donate.has(i, len(args))]
        nests += [value for name, value in (kwargs or {}).items() if name in donate.names]
        return [leaf for leaf in tree.leaves(nests) if type(leaf) is Tensor]

    def _program_for(self, mode: str, arguments: Any) -> tuple[_Program, list[Tensor]]:
        inputs, structure, marks = _take_apart(arguments)
        try:
            return self._programs(mode, structure, *marks), inputs
        except TypeError as error:
            raise TypeError(
                f"{name_of(self._body)}: an argument that is static or no array must be "
                f"hashable: {error}"
            ) from None


@overload
def function(
    body: Callable[..., _Result],
    /,
    *,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    donate: _Parameters = (),
) -> Function[_Result]: ...
@overload
def function(
    *,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    donate: _Parameters = (),
) -> Callable[[Callable[..., _Result]], Function[_Result]]: ...
def function(
    body: Callable[..., Any] | None = None,
    /,
    *,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    donate: _Parameters = (),
) -> Any:
    """Traces `body` once for each signature, compiles it, and from then on runs the compiled plan.

    Arguments and results may be nests. Tensors, arrays, ints and floats are traced, and only their
    dtypes and shapes are in the signature. Other leaves, such as bools and strings, and the static
    arguments are in it by value. Whatever else the body reads is read once, when it is traced.

    `donate` has the positions or names of arguments whose memory the results may reuse. Their
    tensors cannot be used once the call has begun, even if it fails. In a trace it has no effect.
    """
    positions = [static_argnums] if isinstance(static_argnums, int) else static_argnums
    names = [static_argnames] if isinstance(static_argnames, str) else static_argnames
    donated = [donate] if isinstance(donate, int | str) else donate
    if body is None:
        return lambda decorated: Function(decorated, positions, names, donated)
    return Function(body, positions, names, donated)
