"""Running any op by its name, such as one from a plug-in."""

from typing import Any

from unigrad._context import current
from unigrad._dtypes import code_of
from unigrad._library import Handle, lib
from unigrad._operands import counted, handles, new_handles, operand
from unigrad._status import call, create, decode, encode
from unigrad._tensor import ArrayLike, wrap

# For each kind of attribute: its setter, and how a value becomes the setter's arguments.
_SETTERS: dict[int, tuple[Any, Any]] = {
    lib.UG_ATTR_BOOL: (lib.UG_SetAttrBool, lambda value: [bool(value)]),
    lib.UG_ATTR_INT: (lib.UG_SetAttrInt, lambda value: [value]),
    lib.UG_ATTR_FLOAT: (lib.UG_SetAttrFloat, lambda value: [value]),
    lib.UG_ATTR_STRING: (lib.UG_SetAttrString, lambda value: [encode(value)]),
    lib.UG_ATTR_TYPE: (lib.UG_SetAttrType, lambda value: [code_of(value)]),
    lib.UG_ATTR_INT_LIST: (lib.UG_SetAttrIntList, counted),
}


def _set_attributes(op: Handle, info: Handle, attributes: dict[str, Any]) -> None:
    kinds = {
        decode(lib.UG_OpInfoAttrName(info, i)): lib.UG_OpInfoAttrKind(info, i)
        for i in range(lib.UG_OpInfoNumAttrs(info))
    }
    for name, value in attributes.items():
        if kinds.get(name) not in _SETTERS:
            known = [name for name, kind in kinds.items() if kind in _SETTERS]
            op_type = decode(lib.UG_OpInfoName(info))
            raise TypeError(f"{op_type}: {name!r} is not among its attributes, {known}")
        setter, convert = _SETTERS[kinds[name]]
        call(setter, op, encode(name), *convert(value))


def execute(op_type: str, /, *inputs: ArrayLike, **attributes: Any) -> Any:
    """Runs an op of the registry on inputs that are not promoted, with list inputs flattened.

    Returns the tensor if the op declares one output, and otherwise a list.
    """
    op = create(lib.UG_NewOp, lib.UG_DeleteOp, encode(op_type))
    info = lib.UG_FindOpInfo(encode(op_type))
    if attributes:
        _set_attributes(op, info, attributes)
    tensors = [operand(value) for value in inputs]
    outputs = new_handles(call(lib.UG_OpNumOutputs, op, len(tensors)))
    call(lib.UG_Execute, current(), op, *handles(tensors), outputs, len(outputs))
    results = [wrap(handle) for handle in outputs]
    return results[0] if len(results) == 1 and not lib.UG_OpInfoOutputIsList(info, 0) else results


def list_ops() -> list[str]:
    """The names of all ops, those of plug-ins included."""
    names = (decode(lib.UG_OpInfoName(lib.UG_GetOpInfo(i))) for i in range(lib.UG_NumOps()))
    return sorted(name for name in names if not name.startswith("_"))
