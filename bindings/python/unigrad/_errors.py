"""The library's errors. Each is also the built-in exception that Python would raise."""

import errno

__all__ = [
    "DataLossError", "DeadlineExceededError", "Error", "FailedPreconditionError", "FileError",
    "InvalidArgumentError", "LostGradientError", "NotFoundError", "OutOfRangeError",
    "PermissionDeniedError", "ResourceExhaustedError", "TracedValueError", "UnimplementedError",
]  # fmt: skip


class Error(Exception):
    """The base of every error that the library reports. `code` is its `UG_Code`, if it has one."""

    code: int | None = None


class InvalidArgumentError(Error, ValueError):
    """An operand has the wrong shape, dtype or value."""


class TracedValueError(Error, TypeError):
    """The elements of a traced tensor were asked for, and it has none."""


class LostGradientError(TracedValueError):
    """The elements of a tensor that is being differentiated would leave without its gradient."""


class FileError(Error, OSError):
    """The system could not read or write a file, as when the disk is full. `errno` says why."""


class NotFoundError(Error, FileNotFoundError, LookupError):
    """There is no file, op, node or tensor of that name."""


class PermissionDeniedError(Error, PermissionError):
    """A file may not be read or written."""


class ResourceExhaustedError(Error, MemoryError):
    """Memory ran out, or a limit was reached."""


class FailedPreconditionError(Error, RuntimeError):
    """An object is in the wrong state, such as a tape that has been used up."""


class OutOfRangeError(Error, IndexError):
    """An index is past the end."""


class UnimplementedError(Error, NotImplementedError):
    """The library lacks the op, dtype or gradient."""


class DeadlineExceededError(Error, TimeoutError):
    """A run passed its `deadline`."""


class DataLossError(Error, ValueError):
    """A file is cut off or corrupt."""


class _IsADirectoryError(FileError, IsADirectoryError, InvalidArgumentError):
    pass


class _NotADirectoryError(FileError, NotADirectoryError):
    pass


class _BrokenPipeError(FileError, BrokenPipeError):
    pass


_BY_ERRNO: dict[int, type[Error]] = {
    errno.EISDIR: _IsADirectoryError,
    errno.ENOTDIR: _NotADirectoryError,
    errno.EPIPE: _BrokenPipeError,
}


def file_error(kind: type[Error], number: int, message: str) -> Error:
    """The OSError that `open` or `write` would raise. `kind` is the class for the error's code."""
    by_code = kind if kind in (NotFoundError, PermissionDeniedError) else FileError
    return _BY_ERRNO.get(number, by_code)(number, message)
