"""The library's errors. Each is also the built-in exception that Python would raise."""


class Error(Exception):
    """The base of every error that the library reports. `code` is its `UG_Code`, if it has one."""

    code: int | None = None


class InvalidArgumentError(Error, ValueError):
    """An operand has the wrong shape, dtype or value."""


class TracedValueError(Error, TypeError):
    """The elements of a traced tensor were asked for, and it has none."""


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
