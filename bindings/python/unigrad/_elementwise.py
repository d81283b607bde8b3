"""Elementwise functions, under NumPy's names. Operands broadcast, and their dtypes are promoted."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from unigrad import raw_ops
from unigrad._dtypes import bool_, int32, int64, largest, uint64
from unigrad._library import lib
from unigrad._operands import apply, asarray, cast, floating, operand, together, unify
from unigrad._tensor import ArrayLike, Tensor

__all__ = [
    "abs", "add", "arccos", "arcsin", "arctan", "arctan2", "bitwise_and", "bitwise_or",
    "bitwise_xor", "ceil", "clip", "cos", "cosh", "digamma", "divide", "equal", "erf", "erfc",
    "exp", "exp2", "expm1", "floor", "floor_divide", "greater", "greater_equal", "invert",
    "isclose", "isfinite", "isinf", "isnan", "left_shift", "less", "less_equal", "lgamma", "log",
    "log1p", "log2", "log10", "logaddexp", "logical_and", "logical_not", "logical_or",
    "logical_xor", "maximum", "minimum", "multiply", "nan_to_num", "negative", "not_equal", "power",
    "reciprocal", "remainder", "right_shift", "rint", "round", "rsqrt", "sigmoid", "sign", "sin",
    "sinh", "softplus", "sqrt", "square", "subtract", "tan", "tanh", "trunc", "where", "xlogy",
]  # fmt: skip

_Unary: TypeAlias = Callable[[ArrayLike], Tensor]
_Binary: TypeAlias = Callable[[ArrayLike, ArrayLike], Tensor]


def _named(function: Callable[..., Tensor], name: str, doc: str | None) -> Callable[..., Tensor]:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = doc
    return function


def _real(name: str, op: _Unary) -> _Unary:
    """A function of floats, to which integers are converted."""
    return _named(lambda x: op(floating(x)), name, op.__doc__)


def _rounding(name: str, op: _Unary) -> _Unary:
    """A function that leaves integers as they are."""

    def function(x: ArrayLike) -> Tensor:
        x = operand(x)
        return op(x) if x.dtype.kind in "fc" else x

    return _named(function, name, op.__doc__)


def _arithmetic(name: str, op: _Binary, on_booleans: _Binary) -> _Binary:
    native = getattr(lib, f"UG_{op.__name__}")

    def function(x: ArrayLike, y: ArrayLike) -> Tensor:
        x, y, weak = unify(x, y)
        if x._dtype is bool_:
            return on_booleans(x, y)
        return apply(native, weak, x._handle, y._handle, dtype=x._dtype)

    return _named(function, name, op.__doc__)


def _comparison(name: str, op: _Binary) -> _Binary:
    """Integers are compared by their values, so neither side is ever narrowed."""
    native = getattr(lib, f"UG_{op.__name__}")

    def widen(value: ArrayLike) -> Tensor:
        if type(value) is int and value >= 2**63:
            return asarray(value, uint64)
        unsigned = isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "u"
        x = asarray(value, widen=False) if unsigned else operand(value)
        return cast(x, int32 if x._dtype is bool_ else x._dtype, x._weak and _is_float(x))

    def function(x: ArrayLike, y: ArrayLike) -> Tensor:
        if not _is_float(x) and not _is_float(y):
            x, y = widen(x), widen(y)
            signed = x if y._dtype is uint64 else y if x._dtype is uint64 else None
            if signed is not None and signed._dtype.kind == "i":  # No integer dtype holds both.
                if_negative = op(0, 1) if signed is x else op(1, 0)
                otherwise = op(cast(x, uint64, False), cast(y, uint64, False))
                return raw_ops.SelectV2(raw_ops.Less(signed, 0), if_negative, otherwise)
        x, y, _ = unify(x, y)
        return apply(native, False, x._handle, y._handle, dtype=bool_)

    return _named(function, name, op.__doc__)


def _is_float(value: ArrayLike) -> bool:
    """Complex numbers count."""
    return (
        value._dtype.kind in "fc" if type(value) is Tensor else isinstance(value, float | complex)
    )


def truth(x: ArrayLike) -> Tensor:
    """Whether each element is nonzero."""
    return cast(operand(x), bool_, False)


def _logical(name: str, op: _Binary, doc: str) -> _Binary:
    return _named(lambda x, y: op(truth(x), truth(y)), name, doc)


def _bitwise(name: str, op: _Binary, on_booleans: _Binary) -> _Binary:
    def function(x: ArrayLike, y: ArrayLike) -> Tensor:
        x, y, _ = unify(x, y)
        if x._dtype.kind in "fc":
            raise TypeError(f"{name}: the operands come to {x._dtype}, not to integers or booleans")
        return on_booleans(x, y) if x._dtype is bool_ else op(x, y)

    return _named(function, name, op.__doc__)


def _shift(name: str, op: _Binary) -> _Binary:
    return _bitwise(name, op, lambda x, y: op(cast(operand(x), int32, False), y))


def _refuse_booleans(x: ArrayLike, y: ArrayLike) -> Tensor:
    raise TypeError("subtract: both operands are booleans; use ^, or convert one with astype")


add = _arithmetic("add", raw_ops.AddV2, raw_ops.LogicalOr)
subtract = _arithmetic("subtract", raw_ops.Sub, _refuse_booleans)
multiply = _arithmetic("multiply", raw_ops.Mul, raw_ops.LogicalAnd)
maximum = _arithmetic("maximum", raw_ops.Maximum, raw_ops.LogicalOr)
minimum = _arithmetic("minimum", raw_ops.Minimum, raw_ops.LogicalAnd)
remainder = raw_ops.FloorMod

equal = _comparison("equal", raw_ops.Equal)
not_equal = _comparison("not_equal", raw_ops.NotEqual)
less = _comparison("less", raw_ops.Less)
less_equal = _comparison("less_equal", raw_ops.LessEqual)
greater = _comparison("greater", raw_ops.Greater)
greater_equal = _comparison("greater_equal", raw_ops.GreaterEqual)

logical_and = _logical("logical_and", raw_ops.LogicalAnd, "x and y.")
logical_or = _logical("logical_or", raw_ops.LogicalOr, "x or y.")
logical_xor = _logical("logical_xor", raw_ops.NotEqual, "x or y, but not both.")
bitwise_and = _bitwise("bitwise_and", raw_ops.BitwiseAnd, logical_and)
bitwise_or = _bitwise("bitwise_or", raw_ops.BitwiseOr, logical_or)
bitwise_xor = _bitwise("bitwise_xor", raw_ops.BitwiseXor, logical_xor)
left_shift = _shift("left_shift", raw_ops.LeftShift)
right_shift = _shift("right_shift", raw_ops.RightShift)

exp = _real("exp", raw_ops.Exp)
expm1 = _real("expm1", raw_ops.Expm1)
log = _real("log", raw_ops.Log)
log2 = _real("log2", raw_ops.Log2)
log10 = _real("log10", raw_ops.Log10)
log1p = _real("log1p", raw_ops.Log1p)
sqrt = _real("sqrt", raw_ops.Sqrt)
rsqrt = _real("rsqrt", raw_ops.Rsqrt)
reciprocal = _real("reciprocal", raw_ops.Reciprocal)
sin = _real("sin", raw_ops.Sin)
cos = _real("cos", raw_ops.Cos)
tan = _real("tan", raw_ops.Tan)
arcsin = _real("arcsin", raw_ops.Asin)
arccos = _real("arccos", raw_ops.Acos)
arctan = _real("arctan", raw_ops.Atan)
sinh = _real("sinh", raw_ops.Sinh)
cosh = _real("cosh", raw_ops.Cosh)
tanh = _real("tanh", raw_ops.Tanh)
erf = _real("erf", raw_ops.Erf)
erfc = _real("erfc", raw_ops.Erfc)
lgamma = _real("lgamma", raw_ops.Lgamma)
digamma = _real("digamma", raw_ops.Digamma)
sigmoid = _real("sigmoid", raw_ops.Sigmoid)
softplus = _real("softplus", raw_ops.Softplus)
isfinite = _real("isfinite", raw_ops.IsFinite)
isinf = _real("isinf", raw_ops.IsInf)
isnan = _real("isnan", raw_ops.IsNan)
floor = _rounding("floor", raw_ops.Floor)
ceil = _rounding("ceil", raw_ops.Ceil)
trunc = _rounding("trunc", raw_ops.Trunc)
rint = _rounding("rint", raw_ops.Round)


def logical_not(x: ArrayLike) -> Tensor:
    """Not x."""
    return raw_ops.LogicalNot(truth(x))


def invert(x: ArrayLike) -> Tensor:
    """Flips every bit of an integer, or a boolean."""
    x = operand(x)
    if x._dtype.kind in "fc":
        raise TypeError(f"invert: the operand is {x._dtype}, not an integer or a boolean")
    return raw_ops.LogicalNot(x) if x._dtype is bool_ else raw_ops.Invert(x)


def negative(x: ArrayLike) -> Tensor:
    """-x."""
    x = operand(x)
    return raw_ops.Sub(0, x) if x._dtype.kind == "u" else raw_ops.Neg(x)


def abs(x: ArrayLike) -> Tensor:
    """|x|. Its slope at 0 is 0."""
    x = operand(x)
    if x._dtype.kind == "c":
        return raw_ops.ComplexAbs(x)
    return x if x._dtype.kind in "bu" else raw_ops.Abs(x)


def sign(x: ArrayLike) -> Tensor:
    """-1, 0 or 1 as x is negative, zero or positive."""
    x = operand(x)
    return raw_ops.Minimum(x, 1) if x._dtype.kind == "u" else raw_ops.Sign(x)


def _floats(x: ArrayLike, y: ArrayLike) -> tuple[Tensor, Tensor]:
    # One becomes a float first, as an integer need not fit the other operand's dtype.
    x, y = float(x) if type(x) is int else x, float(y) if type(y) is int else y
    if not (_is_float(x) or _is_float(y)):
        x, y = together((x, y))
        x = floating(x)
    x, y, _ = unify(x, y)
    return x, y


def divide(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x / y, as a float."""
    return raw_ops.RealDiv(*_floats(x, y))


def floor_divide(x: ArrayLike, y: ArrayLike) -> Tensor:
    """The floor of the exact x / y, so that it goes with `remainder`: 1 // 0.1 is 9."""
    return raw_ops.ExactFloorDiv(x, y)


def arctan2(y: ArrayLike, x: ArrayLike) -> Tensor:
    """The angle of the point (x, y), in [-pi, pi]."""
    return raw_ops.Atan2(*_floats(y, x))


def xlogy(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x * log(y), but 0 wherever x is 0."""
    return raw_ops.Xlogy(*_floats(x, y))


def power(x: ArrayLike, y: ArrayLike) -> Tensor:
    """x to the power y. A negative power of an integer is an error."""
    squares = type(y) in (int, float) and y == 2
    x, y, _ = unify(x, y)
    if squares:
        return raw_ops.Square(x)
    return raw_ops.Pow(x, y)


def square(x: ArrayLike) -> Tensor:
    """x * x."""
    x = operand(x)
    return raw_ops.Square(cast(x, int64, False) if x._dtype is bool_ else x)


def exp2(x: ArrayLike) -> Tensor:
    """2 to the power x."""
    return power(2.0, x)


def logaddexp(x: ArrayLike, y: ArrayLike) -> Tensor:
    """log(exp(x) + exp(y)), without overflow. Where both are -inf it is -inf, with slope 0."""
    return raw_ops.LogAddExp(*_floats(x, y))


def round(x: ArrayLike, decimals: int | None = 0) -> Tensor:
    """Rounds to that many decimals; halves go to the even neighbour."""
    return raw_ops.RoundDecimals(x, decimals) if decimals else rint(x)


def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike) -> Tensor:
    """x where the condition holds, and y elsewhere. The other side never spoils a gradient."""
    return raw_ops.SelectV2(truth(condition), x, y)


def clip(x: ArrayLike, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Tensor:
    """Limits x to a range. Either bound may be None."""
    x = operand(x) if min is None else maximum(x, min)
    return x if max is None else minimum(x, max)


def nan_to_num(
    x: ArrayLike, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """Replaces NaN and the infinities, these by default with the largest finite numbers."""
    x = operand(x)
    if x.dtype.kind not in "fc":
        return x
    most = largest(x.dtype)
    highest, lowest = most if posinf is None else posinf, -most if neginf is None else neginf
    return raw_ops.NanToNum(x, nan, highest, lowest)


def isclose(x: ArrayLike, y: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8) -> Tensor:
    """Whether x equals y, or |x - y| <= atol + rtol * |y| for a finite y."""
    return cast(raw_ops.IsClose(*_floats(x, y), rtol, atol), bool_, False)
