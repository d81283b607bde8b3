"""Listing devices, and placing ops and tensors on them."""

import contextlib
from collections.abc import Iterator
from typing import Any

from unigrad._context import Entered, current, eager, keepers
from unigrad._function import refreshed
from unigrad._library import lib
from unigrad._status import call, create, encode, take_bytes

__all__ = ["bytes_from_devices", "bytes_to_devices", "device", "devices", "to_device"]


def devices() -> dict[str, str]:
    """The name of each device, and what it is: "/cpu:0" first, then those of any PJRT plug-in."""
    lines = take_bytes(call(lib.UG_ListDevices, eager())).decode().splitlines()
    return dict(line.split("\t", 1) for line in lines)


@contextlib.contextmanager
def device(name: str) -> Iterator[None]:
    """A block whose ops and functions run on a device, and leave their results there."""
    context = create(lib.UG_WithDevice, lib.UG_DeleteContext, current(), encode(name))
    with Entered(context, keepers()):
        yield


def to_device(nest: Any, name: str) -> Any:
    """The nest with its arrays on a device; "/cpu:0" is the host. Gradients flow through it."""
    with device(name):
        return refreshed(nest)


def bytes_to_devices() -> int:
    """The bytes of tensors that the process has copied to the devices of PJRT plug-ins."""
    return int(lib.UG_BytesToDevices())


def bytes_from_devices() -> int:
    """The bytes of tensors that the process has copied back from them."""
    return int(lib.UG_BytesFromDevices())
