"""Nested lists, tuples, dicts and dataclasses, whose leaves are anything else.

None is an empty nest. The leaves of a dict come in the order of its sorted keys, as in JAX.
"""

import builtins
import dataclasses
import operator
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from unigrad._tensor import Tensor

__all__ = [
    "Structure",
    "children",
    "flatten",
    "items",
    "leaves",
    "leaves_like",
    "map",
    "structure",
    "unflatten",
]

# A hashable description of a nest. None stands for a leaf, and anything else is the type of the
# container, what it needs besides its children, and their structures.
Structure: TypeAlias = tuple[Any, Any, tuple[Any, ...]] | None

_DICTS: tuple[Any, ...] = (dict, OrderedDict, defaultdict)
_NONE = type(None)


def _sorted(keys: Iterable[Any]) -> list[Any]:
    try:
        return sorted(keys)
    except TypeError:
        return sorted(keys, key=lambda key: (type(key).__name__, repr(key)))


def _open(node: Any) -> tuple[Any, Any] | None:
    """A container's keys and children, or None for a leaf."""
    kind = type(node)
    if kind is list or kind is tuple:
        return None, node
    if kind in _DICTS:
        order = tuple(_sorted(node))
        factory = node.default_factory if kind is defaultdict else None
        return (order, tuple(node), factory), [node[key] for key in order]
    if node is None:
        return None, ()
    if isinstance(node, tuple) and hasattr(kind, "_fields"):
        return None, node
    if hasattr(kind, "__dataclass_fields__"):
        names = tuple(field.name for field in dataclasses.fields(node))
        return (names,), [getattr(node, name) for name in names]
    return None


def _flatten(node: Any, found: list[Any]) -> Structure:
    opened = None if type(node) is Tensor else _open(node)
    if opened is None:
        found.append(node)
        return None
    parts: list[Structure] = []
    for child in opened[1]:
        if type(child) is Tensor:  # Most are, and this saves them a call.
            found.append(child)
            parts.append(None)
        else:
            parts.append(_flatten(child, found))
    return type(node), opened[0], tuple(parts)


def _build(structure: Structure, supply: Iterator[Any]) -> Any:
    if structure is None:
        return next(supply)
    kind, keys, parts = structure
    children = [next(supply) if part is None else _build(part, supply) for part in parts]
    if kind is list or kind is tuple:
        return kind(children)
    if keys is None:
        return None if kind is _NONE else kind(*children)
    named = dict(zip(keys[0], children, strict=True))
    if kind in _DICTS:
        if keys[1] != keys[0]:
            named = {key: named[key] for key in keys[1]}
        return defaultdict(keys[2], named) if kind is defaultdict else kind(named)
    # A dataclass's own initialiser may check or derive values, which stand-ins would not survive.
    instance: Any = object.__new__(kind)
    for name, child in named.items():
        object.__setattr__(instance, name, child)
    return instance


def builder(structure: Structure) -> Callable[[list[Any]], Any]:
    """`unflatten` for one structure and the right number of leaves, which is quicker to repeat."""
    count = 0

    def part(structure: Structure) -> Callable[[list[Any]], Any]:
        nonlocal count
        first = count
        if structure is None:
            count += 1
            return operator.itemgetter(first)
        kind, _, parts = structure
        makers, own = [part(child) for child in parts], slice(first, count)
        if kind is not list and kind is not tuple:
            return lambda leaves: _build(structure, iter(leaves[own]))
        if not any(parts):
            return lambda leaves: kind(leaves[own])
        return lambda leaves: kind([make(leaves) for make in makers])

    return part(structure)


def _match(structure: Structure, node: Any, found: list[Any]) -> bool:
    opened = None if type(node) is Tensor else _open(node)
    if structure is None:
        found.append(node)
        return opened is None or node is None
    kind, keys, parts = structure
    if opened is None or len(opened[1]) != len(parts):
        return False
    if kind is not type(node) and {kind, type(node)} != {list, tuple}:
        return False
    if keys is not None and keys[0] != opened[0][0]:
        return False
    return all(_match(part, child, found) for part, child in zip(parts, opened[1], strict=True))


def _sketch(structure: Structure) -> str:
    if structure is None:
        return "*"
    kind, keys, parts = structure
    texts = [_sketch(part) for part in parts]
    if keys is not None:
        texts = [f"{key!r}: {text}" for key, text in zip(keys[0], texts, strict=True)]
    return "None" if kind is _NONE else f"{kind.__name__}({', '.join(texts)})"


def flatten(nest: Any) -> tuple[list[Any], Structure]:
    """The leaves, and the structure that `unflatten` puts them back into."""
    found: list[Any] = []
    return found, _flatten(nest, found)


def unflatten(structure: Structure, leaves: Iterable[Any]) -> Any:
    """The nest with that structure and those leaves."""
    supply = iter(leaves)
    try:
        nest = _build(structure, supply)
    except StopIteration:
        raise ValueError(f"too few leaves for {_sketch(structure)}") from None
    for _ in supply:
        raise ValueError(f"too many leaves for {_sketch(structure)}")
    return nest


def leaves(nest: Any) -> list[Any]:
    """The leaves, in order."""
    return flatten(nest)[0]


def children(nest: Any) -> list[Any]:
    """The nests and leaves directly inside a nest, in order. A leaf has none."""
    opened = _open(nest)
    return [] if opened is None else list(opened[1])


def items(nest: Any) -> list[tuple[Any, Any]]:
    """The same, each after its key, field name or position."""
    keys, parts = _open(nest) or (None, ())
    names = getattr(nest, "_fields", range(len(parts))) if keys is None else keys[0]
    return list(zip(names, parts, strict=False))


def structure(nest: Any) -> Structure:
    """What `flatten` gives besides the leaves."""
    return flatten(nest)[1]


def leaves_like(structure: Structure, nest: Any, what: str = "the nest") -> list[Any]:
    """The leaves of a nest that must have `structure`, in which lists and tuples count alike.

    None is taken for a leaf where the structure has one.
    """
    found: list[Any] = []
    if not _match(structure, nest, found):
        actual = _sketch(flatten(nest)[1])
        raise TypeError(f"{what} has the structure {actual}, but should have {_sketch(structure)}")
    return found


def map(function: Callable[..., Any], nest: Any, *others: Any) -> Any:
    """The nest of `function` applied to each leaf, and to the matching leaves of the others."""
    first, shape = flatten(nest)
    rest = [leaves_like(shape, other, "tree.map: an argument") for other in others]
    return unflatten(shape, list(builtins.map(function, first, *rest)))
