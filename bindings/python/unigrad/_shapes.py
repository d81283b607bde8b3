"""Functions that rearrange elements, under NumPy's names."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from unigrad import raw_ops
from unigrad._creation import sizes
from unigrad._dtypes import int64
from unigrad._execute import execute
from unigrad._operands import asarray, cast, operand, together
from unigrad._tensor import ArrayLike, Axes, Shape, Tensor, known_shape, with_weakness

__all__ = [
    "atleast_1d", "atleast_2d", "broadcast_arrays", "broadcast_to", "concatenate", "diff",
    "dynamic_slice", "dynamic_update_slice", "expand_dims", "flip", "hstack", "meshgrid",
    "moveaxis", "ndim", "pad", "ravel", "repeat", "reshape", "roll", "shape", "size", "split",
    "squeeze", "stack", "swapaxes", "tile", "transpose", "unstack", "vstack",
]  # fmt: skip


def axes_of(x: Tensor, axis: Axes) -> tuple[int, ...]:
    """Distinct axes of `x`, none of them negative. None stands for all."""
    return tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(sizes(axis), x.ndim)


def size_of(x: Tensor, axis: int) -> Any:
    """The size of an axis: an integer, or a tensor if only the run can tell."""
    return raw_ops.Shape(x, int64)[axis] if x.shape[axis] is None else x.shape[axis]


def shape(x: ArrayLike) -> Shape:
    """The size of each axis."""
    return operand(x).shape


def ndim(x: ArrayLike) -> int:
    """The number of axes."""
    return operand(x).ndim


def size(x: ArrayLike) -> int:
    """The number of elements."""
    return operand(x).size


def reshape(x: ArrayLike, shape: int | Sequence[int]) -> Tensor:
    """The same elements in another shape. One size may be -1, to take the rest."""
    return raw_ops.Reshape(x, sizes(shape))


def ravel(x: ArrayLike) -> Tensor:
    """The elements as a vector."""
    return raw_ops.Reshape(x, [-1])


def transpose(x: ArrayLike, axes: Sequence[int] | None = None) -> Tensor:
    """Permutes the axes, by default into reverse order."""
    x = operand(x)
    return raw_ops.Transpose(x, range(x.ndim)[::-1] if axes is None else axes_of(x, axes))


def swapaxes(x: ArrayLike, axis1: int, axis2: int) -> Tensor:
    """Exchanges two axes."""
    x = operand(x)
    order = list(range(x.ndim))
    first, second = (normalize_axis_index(axis, x.ndim) for axis in (axis1, axis2))
    order[first], order[second] = second, first
    return raw_ops.Transpose(x, order)


def moveaxis(x: ArrayLike, source: int | Sequence[int], destination: int | Sequence[int]) -> Tensor:
    """Moves some axes to new positions. The others keep their order."""
    x = operand(x)
    moved = dict(zip(axes_of(x, destination), axes_of(x, source), strict=True))
    others = (axis for axis in range(x.ndim) if axis not in moved.values())
    order = [moved[axis] if axis in moved else next(others) for axis in range(x.ndim)]
    return x if order == sorted(order) else raw_ops.Transpose(x, order)


def expand_dims(x: ArrayLike, axis: int | Sequence[int]) -> Tensor:
    """Inserts axes of size 1, at these positions of the result."""
    x, axes = operand(x), sizes(axis)
    for position in sorted(normalize_axis_tuple(axes, x.ndim + len(axes))):
        x = raw_ops.ExpandDims(x, position)
    return x


def squeeze(x: ArrayLike, axis: Axes = None) -> Tensor:
    """Removes the given axes of size 1, or all of them."""
    axes = [] if axis is None else sizes(axis)
    return raw_ops.Squeeze(x, axes) if axes or axis is None else operand(x)


def atleast_1d(x: ArrayLike) -> Tensor:
    """A scalar as a vector, and anything else as it is."""
    x = operand(x)
    return expand_dims(x, range(1 - x.ndim))


def atleast_2d(x: ArrayLike) -> Tensor:
    """A scalar or vector as a matrix of one row, and anything else as it is."""
    x = operand(x)
    return expand_dims(x, range(2 - x.ndim))


def broadcast_to(x: ArrayLike, shape: int | Sequence[int]) -> Tensor:
    """Repeats `x` along new leading axes and along axes of size 1."""
    return raw_ops.BroadcastTo(x, sizes(shape))


def broadcast_arrays(*arrays: ArrayLike) -> list[Tensor]:
    """The tensors, broadcast to one shape."""
    tensors = [operand(x) for x in arrays]
    common = np.broadcast_shapes(*map(known_shape, tensors))
    return [x if x.shape == common else raw_ops.BroadcastTo(x, common) for x in tensors]


def meshgrid(*vectors: ArrayLike, indexing: str = "xy") -> list[Tensor]:
    """The coordinates of a grid. With "xy" the first two axes are swapped; with "ij" none is."""
    if indexing not in ("xy", "ij"):
        raise ValueError(f'meshgrid: indexing is {indexing!r}, not "xy" or "ij"')
    axes = list(range(len(vectors)))
    if indexing == "xy":
        axes[:2] = axes[:2][::-1]
    shapes = [[-1 if i == axis else 1 for i in range(len(axes))] for axis in axes]
    return broadcast_arrays(*map(reshape, vectors, shapes))


def stack(arrays: Sequence[ArrayLike], axis: int = 0) -> Tensor:
    """Joins tensors of one shape along a new axis."""
    return raw_ops.Pack(arrays, axis)


def unstack(x: ArrayLike, axis: int = 0) -> list[Tensor]:
    """The slices along an axis, each without it."""
    x = operand(x)
    count = known_shape(x)[normalize_axis_index(axis, x.ndim)]
    return raw_ops.Unpack(x, count, axis) if count else []


def concatenate(arrays: Sequence[ArrayLike], axis: int | None = 0) -> Tensor:
    """Joins tensors end to end along an axis, or flattened if that is None."""
    parts = [ravel(x) for x in together(arrays)] if axis is None else list(arrays)
    return raw_ops.ConcatV2(parts, axis or 0)


def vstack(arrays: Sequence[ArrayLike]) -> Tensor:
    """Joins rows."""
    return concatenate([atleast_2d(x) for x in together(arrays)])


def hstack(arrays: Sequence[ArrayLike]) -> Tensor:
    """Joins vectors end to end, or anything larger along its second axis."""
    parts = [atleast_1d(x) for x in together(arrays)]
    return concatenate(parts, 1 if parts and parts[0].ndim > 1 else 0)


def split(x: ArrayLike, indices_or_sections: int | Sequence[int], axis: int = 0) -> list[Tensor]:
    """Cuts `x` along an axis: into that many equal parts, or at those positions."""
    x = operand(x)
    if not np.iterable(indices_or_sections):
        return raw_ops.Split(x, axis, sizes(indices_or_sections)[0])
    before = (slice(None),) * normalize_axis_index(axis, x.ndim)
    cuts = itertools.pairwise([0, *sizes(indices_or_sections), None])
    return [x[(*before, slice(start, stop))] for start, stop in cuts]


def tile(x: ArrayLike, reps: int | Sequence[int]) -> Tensor:
    """Repeats the whole tensor along each axis."""
    x, counts = operand(x), sizes(reps)
    x = expand_dims(x, range(len(counts) - x.ndim))
    return raw_ops.Tile(x, [1] * (x.ndim - len(counts)) + counts)


def repeat(x: ArrayLike, repeats: int | Sequence[int], axis: int | None = None) -> Tensor:
    """Repeats each slice along an axis, or each element of the flattened tensor."""
    x, axis = (ravel(x), 0) if axis is None else (operand(x), axis)
    return raw_ops.Repeat(x, sizes(repeats), normalize_axis_index(axis, x.ndim))


def flip(x: ArrayLike, axis: Axes = None) -> Tensor:
    """Reverses the order of the elements along some axes, by default all."""
    x = operand(x)
    return raw_ops.ReverseV2(x, axes_of(x, axis))


def roll(x: ArrayLike, shift: int | Sequence[int], axis: Axes = None) -> Tensor:
    """Shifts the elements along some axes, or as if flattened. What falls off comes round."""
    x = operand(x)
    if axis is None:
        rolled = execute("Reshape", roll(ravel(x), shift, 0), raw_ops.Shape(x, int64))
        return with_weakness(rolled, x.weak_type)
    shifts, axes = np.broadcast_arrays(sizes(shift), sizes(axis))
    return raw_ops.Roll(x, sizes(shifts), [normalize_axis_index(i, x.ndim) for i in axes])


def pad(
    x: ArrayLike, pad_width: Any, mode: str = "constant", *, constant_values: ArrayLike = 0
) -> Tensor:
    """Extends each axis by a width, a (before, after) pair, or a pair for each axis.

    `mode` is "constant", "edge", "reflect", "symmetric" or "wrap".
    """
    x = operand(x)
    widths = np.broadcast_to(pad_width, (x.ndim, 2)).tolist()
    if mode == "constant":
        value = with_weakness(asarray(constant_values, x.dtype), x.weak_type)
        return raw_ops.PadV2(x, widths, value)
    if mode not in ("edge", "reflect", "symmetric", "wrap"):
        raise ValueError(f"pad: unknown mode {mode!r}")
    return raw_ops.PadEdges(x, [width for pair in widths for width in pair], mode.upper())


def diff(x: ArrayLike, n: int = 1, axis: int = -1) -> Tensor:
    """The differences between neighbours along an axis, taken `n` times."""
    x = operand(x)
    return raw_ops.Diff(x, n, normalize_axis_index(axis, x.ndim))


def _corner(start: Sequence[ArrayLike]) -> Tensor:
    corner = stack(start)
    if corner.dtype.kind not in "iu":
        raise TypeError(f"indices must be integers, not {corner.dtype}")
    return cast(corner, int64, False)


def dynamic_slice(x: ArrayLike, start: Sequence[ArrayLike], shape: Sequence[int]) -> Tensor:
    """The block of a given shape at indices that may be traced. It is moved to fit inside `x`."""
    return raw_ops.DynamicSlice(x, _corner(start), sizes(shape))


def dynamic_update_slice(x: ArrayLike, update: ArrayLike, start: Sequence[ArrayLike]) -> Tensor:
    """A copy of `x` with the block that `dynamic_slice` would read replaced by `update`."""
    x = operand(x)
    update = with_weakness(asarray(update, x.dtype), x.weak_type)
    return raw_ops.DynamicUpdateSlice(x, update, _corner(start))
