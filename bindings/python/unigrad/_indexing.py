"""NumPy's indexing, and JAX's `x.at[key]` for the changed copies that replace assignment."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from unigrad import raw_ops
from unigrad._creation import arange
from unigrad._dtypes import bool_, int64
from unigrad._errors import InvalidArgumentError, TracedValueError
from unigrad._execute import execute
from unigrad._operands import asarray, cast, operand
from unigrad._shapes import broadcast_arrays, moveaxis, ravel, size_of
from unigrad._tensor import ArrayLike, Tensor, describe, is_on_device, known_shape, with_weakness

_ALL = slice(None)
_LARGEST = 2**63 - 1


def _entry(item: Any) -> Any:
    """One part of a key as None, Ellipsis, a slice, an int, a tensor, or a NumPy mask."""
    if item is None or item is Ellipsis or type(item) in (int, slice):
        return item
    if not isinstance(item, Tensor) and not isinstance(item, list | tuple):
        item = np.asarray(item)
        if item.dtype.kind == "b":
            return item
        if item.dtype.kind not in "iu":
            raise IndexError(f"an index must be an integer or a boolean, not {item.dtype}")
        return operand(item) if item.ndim else int(item)
    if not isinstance(item, Tensor):
        try:
            return _entry(np.asarray(item) if item else np.zeros(0, int64))
        except TracedValueError:
            item = operand(item)
    if item.dtype is bool_ and item.is_traced:
        raise TracedValueError(
            f"a traced mask, {describe(item)}, selects an unknown number of elements; use ug.where"
        )
    if item.dtype.kind not in "iu":
        return _entry(np.zeros(0, item.dtype) if item.is_traced else item.numpy())
    return item if item.ndim or item.is_traced else int(item)


def _parse(x: Tensor, key: Any) -> list[Any]:
    """The entries of a key, with an Ellipsis that has been followed by the slices it stands for.

    Masks become the positions of their true elements. The Ellipsis stays because it separates index
    arrays even where it stands for nothing.
    """
    entries = [_entry(item) for item in (key if type(key) is tuple else (key,))]
    marks = [i for i, entry in enumerate(entries) if entry is Ellipsis]
    used = sum(
        entry.ndim if type(entry) is np.ndarray else entry is not None and entry is not Ellipsis
        for entry in entries
    )
    if len(marks) > 1:
        raise IndexError("an index can have only one ellipsis")
    if used > x.ndim:
        raise IndexError(f"{used} indices are too many for {describe(x)}")
    if marks:
        entries[marks[0] + 1 : marks[0] + 1] = [_ALL] * (x.ndim - used)
    parsed, axis = [], 0
    for entry in entries:
        if type(entry) is np.ndarray:
            if entry.ndim == 0 or entry.shape != x.shape[axis : axis + entry.ndim]:
                raise IndexError(
                    f"a mask of shape {entry.shape} does not fit {describe(x)} at axis {axis}"
                )
            parsed += [operand(positions) for positions in entry.nonzero()]
            axis += entry.ndim
            continue
        size = x.shape[axis] if type(entry) is int else None
        if size is not None and not -size <= entry < size:
            raise IndexError(f"index {entry} is out of bounds for axis {axis} of {describe(x)}")
        parsed.append(entry)
        axis += entry is not None and entry is not Ellipsis
    return parsed


def _bound(value: Any, default: int) -> int:
    if isinstance(value, Tensor) and value.is_traced:
        raise TracedValueError("the bounds of a slice cannot be traced; use ug.dynamic_slice")
    return default if value is None else max(-_LARGEST, min(operator.index(value), _LARGEST))


def _strided(x: Tensor, entries: list[Any], value: Tensor | None = None) -> Tensor:
    """Reads, or replaces with `value`, what a key without index arrays selects."""
    entries = [entry for entry in entries if entry is not Ellipsis]
    if not entries:
        return raw_ops.Identity(x if value is None else raw_ops.BroadcastTo(value, known_shape(x)))
    rows: list[tuple[Any, Any, int]] = []
    masks = dict.fromkeys(("begin_mask", "end_mask", "new_axis_mask", "shrink_axis_mask"), 0)
    traced = False
    for i, entry in enumerate(entries):
        if entry is None:
            rows.append((0, 0, 1))
            masks["new_axis_mask"] |= 1 << i
        elif type(entry) is slice:
            rows.append((_bound(entry.start, 0), _bound(entry.stop, 0), _bound(entry.step, 1)))
            masks["begin_mask"] |= (entry.start is None) << i
            masks["end_mask"] |= (entry.stop is None) << i
        else:
            traced |= type(entry) is Tensor
            index = cast(entry, int64, False) if type(entry) is Tensor else entry
            rows.append((index, index + 1, 1))
            masks["shrink_axis_mask"] |= 1 << i
    begin, end, strides = zip(*rows, strict=True)
    op: Any = raw_ops.StridedSlice if value is None else raw_ops.TensorStridedSliceUpdate
    arguments: list[Any] = [x, begin, end, strides, *([] if value is None else [value])]
    result = execute(op.__name__, *arguments, **masks) if traced else op(*arguments, **masks)
    return with_weakness(result, x._weak)


def _is_block(entries: list[Any]) -> bool:
    """Whether a key selects adjacent elements, at a position that is known."""
    return all(
        _bound(entry.step, 1) == 1 if type(entry) is slice else type(entry) is not Tensor
        for entry in entries
    )


def _block(x: Tensor, entries: list[Any]) -> Tensor:
    """Reads such a key with Slice, of which a device runs one program wherever the block starts."""
    begin, size, shape = [0] * x.ndim, list(x.shape), []
    axis = 0
    for entry in entries:
        if entry is None:
            shape.append(1)
        elif type(entry) is slice:
            steps = range(size[axis])[_bound(entry.start, 0) : _bound(entry.stop, _LARGEST)]
            begin[axis], size[axis] = steps.start, len(steps)
            shape.append(len(steps))
        elif type(entry) is int:
            begin[axis], size[axis] = entry % size[axis], 1
        axis += entry is not None and entry is not Ellipsis
    block, shape = raw_ops.Slice(x, begin, size), shape + size[axis:]
    return block if shape == size else raw_ops.Reshape(block, shape)


def _from_start(index: Any, x: Tensor, axis: int) -> Tensor:
    """Indices along an axis, with the negative ones counted from its end."""
    index = operand(index)
    if index.dtype.kind not in "iu":
        raise IndexError(f"indices must be integers, not {index.dtype}")
    index = cast(index, int64, False)
    return raw_ops.SelectV2(index < 0, index + size_of(x, axis), index)


def _gather(op: Callable[..., Tensor], *arguments: Any) -> Tensor:
    try:
        return op(*arguments)
    except InvalidArgumentError as error:
        raise IndexError(str(error)) from None


def _has_arrays(entries: list[Any]) -> bool:
    return any(type(entry) is Tensor and entry.ndim for entry in entries)


def _is_traced_point(x: Tensor, entries: list[Any]) -> bool:
    """Whether the key is numbers for the first axes, of which some are traced. A compiled loop does
    the gather or scatter of such a key in a few instructions."""
    kinds = [type(entry) for entry in entries]
    if Tensor not in kinds or None in x.shape or _has_arrays(entries):
        return False
    count = kinds.count(int) + kinds.count(Tensor)
    return all(type(entry) is slice and entry == _ALL for entry in entries[count:])


def _are_adjacent(entries: list[Any]) -> bool:
    """Index arrays broadcast together, and their axes replace those that they index if these are
    adjacent, or else come first. Integers then count as arrays."""
    chosen = [i for i, entry in enumerate(entries) if type(entry) in (int, Tensor)]
    return chosen[-1] - chosen[0] == len(chosen) - 1


class _Points:
    """What a key with index arrays selects, as the index vectors that GatherNd and the scatter ops
    take. They cost the size of the selection, whatever that of the tensor."""

    def __init__(self, x: Tensor, entries: list[Any]) -> None:
        adjacent, sizes = _are_adjacent(entries), known_shape(x)
        entries = [entry for entry in entries if entry is not Ellipsis]
        while type(entries[-1]) is slice and entries[-1] == _ALL:
            entries.pop()
        shapes = [known_shape(entry) for entry in entries if type(entry) is Tensor]
        try:
            common = np.broadcast_shapes(*shapes)
        except ValueError as error:
            raise IndexError(f"the index arrays do not broadcast: {error}") from None
        first = next(i for i, entry in enumerate(entries) if type(entry) in (int, Tensor))
        start = first if adjacent else 0
        # For each axis that is indexed: its index, and where the index's own axes end in `grid`.
        self._indices: list[tuple[Any, int]] = []
        others: list[int] = []
        for entry in entries:
            if entry is None:
                others.append(1)
            elif type(entry) is slice:
                bounds = (entry.start, entry.stop, entry.step)
                plain = slice(*[None if bound is None else _bound(bound, 0) for bound in bounds])
                steps = range(*plain.indices(sizes[len(self._indices)]))
                others.append(len(steps))
                self._indices.append((steps, len(others) + len(common) * (len(others) > start)))
            else:
                self._indices.append((entry, start + len(common)))
        self._x, self.grid = x, (*others[:start], *common, *others[start:])
        self.shape = (*self.grid, *sizes[len(self._indices) :])

    def vectors(self) -> Tensor:
        """A tensor of shape `grid`, and one more axis for the coordinates."""
        columns = []
        for axis, (index, end) in enumerate(self._indices):
            if type(index) is range:
                column = arange(len(index), dtype=int64) * index.step + index.start
            else:
                column = _from_start(index, self._x, axis)
            column = column.reshape((*known_shape(column), *[1] * (len(self.grid) + 1 - end)))
            if column.shape != (*self.grid, 1):
                column = raw_ops.BroadcastTo(column, (*self.grid, 1))
            columns.append(column)
        return columns[0] if len(columns) == 1 else raw_ops.ConcatV2(columns, -1)


def _advanced(x: Tensor, entries: list[Any]) -> Tensor:
    """Reads what a key with index arrays selects."""
    key, adjacent = entries, _are_adjacent(entries)
    entries = [entry for entry in entries if entry is not Ellipsis]
    indices = {i: entry for i, entry in enumerate(entries) if type(entry) in (int, Tensor)}
    basic = [_ALL if i in indices else entry for i, entry in enumerate(entries)]
    axes, sliced = list(indices), any(entry != _ALL for entry in basic)
    # Slicing or transposing x first may copy all of it, which a small selection does not repay.
    if (sliced or 1 < len(axes) <= axes[-1]) and not any(
        None in item.shape for item in (x, *indices.values()) if type(item) is Tensor
    ):
        points = _Points(x, key)
        if 0 < math.prod(points.shape) <= x.size // 16:
            return _gather(raw_ops.GatherNd, x, points.vectors())
    if sliced:
        x = _strided(x, basic)
    arrays = [_from_start(index, x, axis) for axis, index in indices.items()]
    if len(axes) == 1:
        return _gather(raw_ops.GatherV2, x, arrays[0], axes[0])
    if len({array.shape for array in arrays}) > 1:
        try:
            arrays = broadcast_arrays(*arrays)
        except ValueError as error:
            raise IndexError(f"the index arrays do not broadcast: {error}") from None
    leading = moveaxis(x, axes, range(len(axes)))
    result = _gather(raw_ops.GatherNd, leading, raw_ops.Pack(arrays, -1))
    rank, start = arrays[0].ndim, axes[0] if adjacent else 0
    return moveaxis(result, range(rank), range(start, start + rank))


def get(x: Tensor, key: Any) -> Tensor:
    entries = _parse(x, key)
    if entries and type(entries[0]) is Tensor and len(entries) == 1:
        return _advanced(x, entries)  # A gather, which loops differentiate at the cost of a row.
    if _is_traced_point(x, entries):
        return _gather(raw_ops.GatherNd, x, _Points(x, entries).vectors())
    if is_on_device(x) and _is_block(entries):
        return _block(x, entries)
    return (_advanced if _has_arrays(entries) else _strided)(x, entries)


def _along(x: Tensor, axis: int | None) -> tuple[Tensor, int]:
    """With no axis, the one axis of the flattened tensor."""
    return (x, axis) if axis is not None else (x if x.ndim == 1 else ravel(x), 0)


def take(x: ArrayLike, indices: ArrayLike, axis: int | None = None) -> Tensor:
    """The slices at `indices` along an axis, or the elements of the flattened tensor."""
    x, axis = _along(operand(x), axis)
    axis = normalize_axis_index(axis, x.ndim)
    return _gather(raw_ops.GatherV2, x, _from_start(indices, x, axis), axis)


def take_along_axis(x: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> Tensor:
    """Picks from each line along an axis with the matching line of `indices`."""
    x, axis = _along(operand(x), axis)
    indices, axis = operand(indices), normalize_axis_index(axis, x.ndim)
    if indices.ndim != x.ndim:
        raise ValueError(f"take_along_axis: {describe(x)} and {describe(indices)} differ in rank")
    sizes = [1 if i == axis else size for i, size in enumerate(known_shape(x))]
    key: list[Any] = list(np.ix_(*map(range, sizes)))
    key[axis] = indices
    if 0 in sizes:  # No line is left to pick from, so the indices are checked on their own.
        lines = take(x, ravel(indices), axis)
        return lines.reshape(np.broadcast_shapes(tuple(sizes), known_shape(indices)))
    return get(x, tuple(key))


def _scatter(op: Callable[..., Tensor], x: Tensor, entries: list[Any], value: Tensor) -> Tensor:
    points = _Points(x, entries)
    if value.shape != points.shape:
        value = raw_ops.BroadcastTo(value, points.shape)
    if 0 in points.grid:  # No vector is left to check, but reading checks each index array.
        value = _advanced(x, entries)
    return _gather(op, x, points.vectors(), value)


class Updater:
    """What `x.at` and `x.at[key]` are. Values are converted to the dtype of `x`, and broadcast."""

    def __init__(self, x: Tensor, key: Any = ()) -> None:
        self._x, self._key = x, key

    def __getitem__(self, key: Any) -> "Updater":
        if type(self._key) is not tuple or self._key:
            raise TypeError("`at` takes one key: write x.at[i, j], not x.at[i][j]")
        return Updater(self._x, key)

    def get(self) -> Tensor:
        """x[key]."""
        return get(self._x, self._key)

    def set(self, value: ArrayLike) -> Tensor:
        """A copy with x[key] = value. Where an index repeats, the last value wins."""
        x, value, key = self._x, self._convert(value), self._key
        if isinstance(key, Tensor) and key.dtype is bool_ and key.shape == x.shape[: key.ndim]:
            trailing = x.ndim - key.ndim
            if value.ndim <= trailing:  # No count is needed, so the mask may be traced.
                return raw_ops.SelectV2(key[(..., *[None] * trailing)], value, x)
        entries = _parse(x, key)
        if not _has_arrays(entries) and not _is_traced_point(x, entries):
            return _strided(x, entries, value)
        return _scatter(raw_ops.TensorScatterUpdate, x, entries, value)

    def add(self, value: ArrayLike) -> Tensor:
        """A copy with x[key] += value. Where an index repeats, every value is added."""
        x, value = self._x, self._convert(value)
        entries = _parse(x, self._key)
        # No scatter adds bools.
        if not _has_arrays(entries) and (x.dtype is bool_ or not _is_traced_point(x, entries)):
            return _strided(x, entries, _strided(x, entries) + value)
        return _scatter(raw_ops.TensorScatterAdd, x, entries, value)

    def subtract(self, value: ArrayLike) -> Tensor:
        """A copy with x[key] -= value. Where an index repeats, every value is subtracted."""
        return self.add(-self._convert(value))

    def multiply(self, value: ArrayLike) -> Tensor:
        """A copy with x[key] *= value. Where an index repeats, every value is a factor."""
        return self._combine(value, raw_ops.Prod, raw_ops.TensorScatterMul)

    def min(self, value: ArrayLike) -> Tensor:
        """A copy with the least of x[key] and its values there. Ties share the gradient."""
        return self._combine(value, raw_ops.Min, raw_ops.TensorScatterMin)

    def max(self, value: ArrayLike) -> Tensor:
        """A copy with the largest of x[key] and its values there. Ties share the gradient."""
        return self._combine(value, raw_ops.Max, raw_ops.TensorScatterMax)

    def _combine(
        self, value: ArrayLike, reduce: Callable[..., Tensor], scatter: Callable[..., Tensor]
    ) -> Tensor:
        x, value = self._x, self._convert(value)
        entries = _parse(x, self._key)
        if _has_arrays(entries):
            return _scatter(scatter, x, entries, value)
        both = raw_ops.Pack(broadcast_arrays(_strided(x, entries), value))
        return _strided(x, entries, reduce(both, [0]))

    def _convert(self, value: ArrayLike) -> Tensor:
        return with_weakness(asarray(value, self._x.dtype), self._x.weak_type)
