"""Loops and branches over nests, with JAX's signatures.

In a trace each is one node of the graph. Otherwise they are Python's own, which tapes record.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from unigrad import raw_ops, tree
from unigrad._callbacks import Model, NativeFunction, Outputs, outputs_of
from unigrad._context import current, is_tracing
from unigrad._creation import arange, zeros
from unigrad._dtypes import Type, promote
from unigrad._elementwise import clip, truth
from unigrad._function import refreshed
from unigrad._library import Handle, lib
from unigrad._operands import convert, handles, new_handles, operand, type_of, unify
from unigrad._status import call, create
from unigrad._tensor import ArrayLike, Tensor, describe, with_weakness, wrap

_Callable: TypeAlias = Callable[..., Any]
_Result = TypeVar("_Result")


class _Promoted(Exception):
    """A weak dtype has yielded, so what has been traced with it must be traced again."""


def _until_settled(attempt: Callable[[], _Result]) -> _Result:
    while True:  # A dtype can be promoted only a few times.
        try:
            return attempt()
        except _Promoted:
            pass


class _Site:
    """One loop or branch of a trace, with the dtypes that it last settled on.

    When a body is traced again, the loops in it start from those. Otherwise each level of nesting
    would double the work.
    """

    def __init__(self) -> None:
        self.settled: tuple[tree.Structure, list[Type]] | None = None
        self._inner: dict[tuple[str, int], _Site] = {}

    @staticmethod
    def next() -> "_Site":
        if (place := _place.get()) is None:
            return _Site()
        outer, body, positions = place
        return outer._inner.setdefault((body, next(positions)), _Site())

    def function(self, name: str, model: Model) -> NativeFunction:
        """A body, in which the loops and branches are told apart by their order."""

        def placed(inputs: list[Tensor]) -> Outputs:
            _place.set((self, name, itertools.count()))  # Until the callback ends.
            return model(inputs)

        return NativeFunction(name, placed)


_place: ContextVar[tuple[_Site, str, Iterator[int]] | None] = ContextVar("place", default=None)


class _Slots:
    """Values whose structure and dtypes must not change: loop variables, or a branch's results.

    The first nest sets them. Only a weak dtype, as of a sum that starts at 0.0, may yield later.
    With a `site` they are traced, so that yielding calls for another trace.
    """

    def __init__(self, what: str, site: _Site | None = None) -> None:
        self._what, self._site = what, site
        self._structure: tree.Structure = None
        self._seen: list[Type] | None = None  # What the nests so far have in common.
        self._types: list[Type] = []  # That, or what it is expected to become.

    def start(self, nest: Any) -> list[Tensor]:
        """The tensors of the first nest, as they are."""
        leaves, self._structure = tree.flatten(nest)
        tensors = [operand(leaf) for leaf in leaves]
        self._types = self._seen = [type_of(x) for x in tensors]
        settled = None if self._site is None else self._site.settled
        if settled is not None and settled[0] == self._structure:
            pairs = zip(self._seen, settled[1], strict=True)
            self._types = [promote((own, last)) if own[1] else own for own, last in pairs]
        return tensors

    def take(self, nest: Any) -> list[Tensor]:
        if self._seen is None:
            return self.convert(self.start(nest))
        tensors = [operand(x) for x in tree.leaves_like(self._structure, nest, self._what)]
        before, after = self._seen, [type_of(x) for x in tensors]
        if after == before == self._types:
            return tensors
        self._seen = [promote(pair) for pair in zip(before, after, strict=True)]
        for i, (old, new, common) in enumerate(zip(before, after, self._seen, strict=True)):
            if any(not weak and dtype is not common[0] for dtype, weak in (old, new)):
                raise TypeError(f"{self._what} has {new[0]} as leaf {i}, but should have {old[0]}")
        expected, self._types = self._types, self._seen
        if self._site is not None:
            self._site.settled = self._structure, self._types
            if self._types != expected:
                raise _Promoted
        return self.convert(tensors)

    def convert(self, tensors: Iterable[Tensor]) -> list[Tensor]:
        return [convert(x, *to) for x, to in zip(tensors, self._types, strict=True)]

    def give(self, tensors: Iterable[Tensor]) -> Any:
        return tree.unflatten(self._structure, self.convert(tensors))


def _predicate(what: str, value: ArrayLike) -> Tensor:
    condition = truth(value)
    if condition.shape:
        raise TypeError(f"{what} must be a scalar, not {describe(operand(value))}")
    return condition


def _loop_options(max_trips: int | None, checkpoint_every: int | None) -> Handle:
    options = create(lib.UG_NewLoopOptions, lib.UG_DeleteLoopOptions)
    if max_trips is not None and max_trips < 0:
        raise ValueError(f"max_trips is {max_trips}")
    call(lib.UG_SetMaxTrips, options, -1 if max_trips is None else max_trips)
    call(lib.UG_SetCheckpointInterval, options, checkpoint_every or 0)
    return options


def while_loop(
    cond_fun: _Callable,
    body_fun: _Callable,
    init_val: Any,
    *,
    max_trips: int | None = None,
    checkpoint_every: int | None = None,
) -> Any:
    """Repeats `value = body_fun(value)` while `cond_fun(value)`, and returns the last value.

    The value is a nest whose structure and dtypes stay the same; shapes may change. The loop ends
    after `max_trips` at the latest. With `checkpoint_every`, its gradient keeps the value only
    every so many trips, and recomputes the rest.
    """
    options = _loop_options(max_trips, checkpoint_every)
    site = _Site.next() if is_tracing() or checkpoint_every else None
    slots = _Slots("while_loop: the result of the body", site)
    values = refreshed(slots.start(init_val))

    def test(variables: list[Tensor]) -> list[Tensor]:
        return [_predicate("while_loop: the condition", cond_fun(slots.give(variables)))]

    def step(variables: list[Tensor]) -> list[Tensor]:
        return slots.take(body_fun(slots.give(variables)))

    def emit(condition: NativeFunction, body: NativeFunction) -> list[Tensor]:
        initial, outputs = slots.convert(values), new_handles(len(values))
        functions = (condition.handle, body.handle)
        call(lib.UG_While, current(), *functions, *handles(initial), outputs, options)
        return [wrap(output) for output in outputs]

    if site is not None:
        parts = site.function("condition", test), site.function("body", step)
        return slots.give(_until_settled(lambda: emit(*parts)))
    for _ in itertools.count() if max_trips is None else range(max_trips):
        if not test(values)[0]:
            break
        values = step(values)
    return slots.give(refreshed(values))


def fori_loop(lower: ArrayLike, upper: ArrayLike, body_fun: _Callable, init_val: Any) -> Any:
    """Repeats `value = body_fun(i, value)` for i from `lower` up to but without `upper`."""
    first, end, _ = unify(lower, upper)
    return while_loop(
        lambda state: state[0] < end,
        lambda state: (state[0] + 1, body_fun(*state)),
        (first, init_val),
    )[1]


def _sequences(leaves: list[Any], length: int | None) -> list[Tensor]:
    """What a scan loops over: the leaves, or a stand-in if there are none."""
    if length is not None and length < 0:
        raise ValueError(f"scan: length is {length}")
    sequences = [operand(leaf) for leaf in leaves]
    lengths = {x.shape[0] for x in sequences if x.shape} | {length}
    if len(lengths - {None}) > 1 or not all(x.shape for x in sequences):
        found = ", ".join(map(describe, sequences))
        raise ValueError(f"scan: the sequences have no length in common: {found}; length={length}")
    if sequences:
        return sequences
    if length is None:
        raise ValueError("scan: there is neither a sequence nor a length")
    return [arange(length)]


def scan(
    f: _Callable,
    init: Any,
    xs: Any = None,
    length: int | None = None,
    reverse: bool = False,
    *,
    checkpoint_every: int | None = None,
) -> tuple[Any, Any]:
    """Runs `carry, y = f(carry, x)` for each slice x along the first axis of `xs`.

    Returns the last carry, and the ys stacked along a new first axis. All of them may be nests, and
    `xs` may be None if there is a `length`. `checkpoint_every` is as for `while_loop`.
    """
    options = _loop_options(None, checkpoint_every)
    site = _Site.next() if is_tracing() or checkpoint_every else None
    carried, emitted = _Slots("scan: the new carry", site), _Slots("scan: the output")
    carries = refreshed(carried.start(init))
    leaves, structure = tree.flatten(xs)
    sequences = _sequences(leaves, length)
    if reverse:
        sequences = [raw_ops.ReverseV2(x, [0]) for x in sequences]
    split = len(carries)

    def step(inputs: list[Tensor]) -> list[Tensor]:
        slices = map(with_weakness, inputs[split:], [x._weak for x in sequences[: len(leaves)]])
        result = f(carried.give(inputs[:split]), tree.unflatten(structure, slices))
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError("scan: the function must return a pair (carry, y)")
        # A trace stands for all trips, so its outputs have no earlier ones to agree with.
        return carried.take(result[0]) + (emitted.start if site else emitted.take)(result[1])

    def emit(body: NativeFunction) -> list[Tensor]:
        initial = carried.convert(carries)
        inputs = (*handles(initial), *handles(sequences))
        return outputs_of(lib.UG_ScanVariadic, body.handle, *inputs, options)

    if site is not None:
        body = site.function("body", step)
        results = _until_settled(lambda: emit(body))
    else:
        results = _scan_in_python(step, carries, sequences)
    ys = [raw_ops.ReverseV2(y, [0]) if reverse else y for y in results[split:]]
    return carried.give(results[:split]), emitted.give(ys)


def _scan_in_python(
    step: Callable[[list[Tensor]], list[Tensor]], carries: list[Tensor], sequences: list[Tensor]
) -> list[Tensor]:
    split, length = len(carries), len(sequences[0])
    if length == 0:  # Only a trip can tell the shapes of the outputs.
        blank = step(carries + [zeros(x.shape[1:], x.dtype) for x in sequences])
        return carries + [zeros((0, *y.shape), y.dtype) for y in blank[split:]]
    rows = []
    for trip in range(length):
        results = step(carries + [x[trip] for x in sequences])
        carries = results[:split]
        rows.append(results[split:])
    return [*refreshed(carries), *map(raw_ops.Pack, zip(*rows, strict=True))]


def cond(pred: ArrayLike, true_fun: _Callable, false_fun: _Callable, *operands: Any) -> Any:
    """`true_fun(*operands)` if the scalar `pred` holds, and otherwise `false_fun(*operands)`.

    Only that branch runs, forward and backward. Both must return the same structure and dtypes.
    """
    condition = _predicate("cond: the predicate", pred)
    site = _Site.next() if is_tracing() else None
    slots = _Slots("cond: the result of one branch", site)
    operands = refreshed(operands)
    if site is None:
        return slots.give(refreshed(slots.take((true_fun if condition else false_fun)(*operands))))
    yes = site.function("then", lambda _: slots.take(true_fun(*operands)))
    no = site.function("else", lambda _: slots.take(false_fun(*operands)))
    arguments = (condition._handle, yes.handle, no.handle, *handles([]))
    return slots.give(_until_settled(lambda: outputs_of(lib.UG_IfVariadic, *arguments)))


def switch(index: ArrayLike, branches: Sequence[_Callable], *operands: Any) -> Any:
    """`branches[index](*operands)`, with the index limited to the range that there is."""
    if not branches:
        raise ValueError("switch: there are no branches")
    position = clip(index, 0, len(branches) - 1)

    def among(first: int, end: int) -> _Callable:
        middle = (first + end) // 2
        if middle == first:
            return branches[first]
        return lambda *xs: cond(position < middle, among(first, middle), among(middle, end), *xs)

    return among(0, len(branches))(*refreshed(operands))
