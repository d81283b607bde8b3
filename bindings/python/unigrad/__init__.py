"""Differentiable tensor computing, in the manner of NumPy and JAX. See docs/python.md."""

import sys as _sys
from math import e, inf, nan, pi

from numpy import (
    bool_,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
)

from unigrad import _library, _methods, _status, init, linalg, nn, random, raw_ops, tree
from unigrad._checker import CheckReport, check_gradients, numerical_gradient
from unigrad._context import (
    deadline,
    get_tracing_implementation,
    is_tracing,
    load_plugin,
    set_check_numerics,
    set_memory_limit,
    set_thread_count,
    set_tracing_implementation,
)
from unigrad._control_flow import cond, fori_loop, scan, switch, while_loop
from unigrad._creation import (
    arange,
    astype,
    copy,
    eye,
    full,
    full_like,
    identity,
    linspace,
    ones,
    ones_like,
    zeros,
    zeros_like,
)
from unigrad._custom_gradient import custom_gradient
from unigrad._dlpack import from_dlpack
from unigrad._dtypes import bfloat16
from unigrad._elementwise import (
    abs,
    add,
    arccos,
    arcsin,
    arctan,
    arctan2,
    bitwise_and,
    bitwise_or,
    bitwise_xor,
    ceil,
    clip,
    cos,
    cosh,
    digamma,
    divide,
    equal,
    erf,
    erfc,
    exp,
    exp2,
    expm1,
    floor,
    floor_divide,
    greater,
    greater_equal,
    invert,
    isclose,
    isfinite,
    isinf,
    isnan,
    left_shift,
    less,
    less_equal,
    lgamma,
    log,
    log1p,
    log2,
    log10,
    logaddexp,
    logical_and,
    logical_not,
    logical_or,
    logical_xor,
    maximum,
    minimum,
    multiply,
    nan_to_num,
    negative,
    not_equal,
    power,
    reciprocal,
    remainder,
    right_shift,
    rint,
    round,
    rsqrt,
    sigmoid,
    sign,
    sin,
    sinh,
    softplus,
    sqrt,
    square,
    subtract,
    tan,
    tanh,
    trunc,
    where,
    xlogy,
)
from unigrad._errors import (
    DataLossError,
    DeadlineExceededError,
    Error,
    FailedPreconditionError,
    FileError,
    InvalidArgumentError,
    LostGradientError,
    NotFoundError,
    OutOfRangeError,
    PermissionDeniedError,
    ResourceExhaustedError,
    TracedValueError,
    UnimplementedError,
)
from unigrad._execute import execute, list_ops
from unigrad._files import (
    load_npy,
    load_safetensors,
    load_safetensors_metadata,
    save_npy,
    save_safetensors,
)
from unigrad._function import Function, function
from unigrad._graph import Graph, TensorSpec, export_graph, import_graph
from unigrad._indexing import take, take_along_axis
from unigrad._library import get_include, get_library
from unigrad._operands import asarray
from unigrad._optimizers import SGD, Adam, AdamW, Optimizer
from unigrad._products import (
    diag,
    diagonal,
    dot,
    einsum,
    inner,
    matmul,
    outer,
    tensordot,
    trace,
    tril,
    triu,
    vdot,
)
from unigrad._reductions import (
    all,
    allclose,
    any,
    argmax,
    argmin,
    argsort,
    array_equal,
    count_nonzero,
    cumprod,
    cumsum,
    logsumexp,
    max,
    mean,
    min,
    prod,
    sort,
    std,
    sum,
    top_k,
    var,
)
from unigrad._shapes import (
    atleast_1d,
    atleast_2d,
    broadcast_arrays,
    broadcast_to,
    concatenate,
    diff,
    dynamic_slice,
    dynamic_update_slice,
    expand_dims,
    flip,
    hstack,
    meshgrid,
    moveaxis,
    ndim,
    pad,
    ravel,
    repeat,
    reshape,
    roll,
    shape,
    size,
    split,
    squeeze,
    stack,
    swapaxes,
    tile,
    transpose,
    unstack,
    vstack,
)
from unigrad._tape import Tape, stop_gradient
from unigrad._tensor import ArrayLike, Tensor
from unigrad._transforms import grad, hessian, jacobian, jvp, value_and_grad, vjp, vmap
from unigrad.nn import (
    avg_pool,
    conv2d,
    gelu,
    log_softmax,
    max_pool,
    one_hot,
    relu,
    softmax,
    softmax_cross_entropy,
    sparse_softmax_cross_entropy,
)

__version__ = _status.decode(_library.lib.UG_Version())
newaxis = None

# Other names that NumPy and JAX have for the same functions.
absolute = abs
acos = arccos
asin = arcsin
atan = arctan
atan2 = arctan2
amax = max
amin = min
array = asarray
concat = concatenate
jit = function
jacrev = jacobian
mod = remainder
pow = power
true_divide = divide

_methods.attach(_sys.modules[__name__])

__all__ = [
    "Adam", "AdamW", "ArrayLike", "CheckReport", "DataLossError", "DeadlineExceededError", "Error",
    "FailedPreconditionError", "FileError", "Function", "Graph", "InvalidArgumentError",
    "LostGradientError", "NotFoundError", "Optimizer", "OutOfRangeError", "PermissionDeniedError",
    "ResourceExhaustedError", "SGD", "Tape", "Tensor", "TensorSpec", "TracedValueError",
    "UnimplementedError", "abs", "absolute", "acos", "add", "all", "allclose", "amax", "amin",
    "any", "arange", "arccos", "arcsin", "arctan", "arctan2", "argmax", "argmin", "argsort",
    "array", "array_equal", "asarray", "asin", "astype", "atan", "atan2", "atleast_1d",
    "atleast_2d", "avg_pool", "bfloat16", "bitwise_and", "bitwise_or", "bitwise_xor", "bool_",
    "broadcast_arrays", "broadcast_to", "ceil", "check_gradients", "clip", "concat", "concatenate",
    "cond", "conv2d", "copy", "cos", "cosh", "count_nonzero", "cumprod", "cumsum",
    "custom_gradient", "deadline", "diag", "diagonal", "diff", "digamma", "divide", "dot",
    "dynamic_slice", "dynamic_update_slice", "e", "einsum", "equal", "erf", "erfc", "execute",
    "exp", "exp2", "expand_dims", "expm1", "export_graph", "eye", "flip", "float16", "float32",
    "float64", "floor", "floor_divide", "fori_loop", "from_dlpack", "full", "full_like", "function",
    "gelu", "get_include", "get_library", "get_tracing_implementation", "grad", "greater",
    "greater_equal", "hessian", "hstack", "identity", "import_graph", "inf", "init", "inner",
    "int8", "int16", "int32", "int64", "invert", "is_tracing", "isclose", "isfinite", "isinf",
    "isnan", "jacobian", "jacrev", "jit", "jvp", "left_shift", "less", "less_equal", "lgamma",
    "linalg", "linspace", "list_ops", "load_npy", "load_plugin", "load_safetensors",
    "load_safetensors_metadata", "log", "log10", "log1p", "log2", "log_softmax", "logaddexp",
    "logical_and", "logical_not", "logical_or", "logical_xor", "logsumexp", "matmul", "max",
    "max_pool", "maximum", "mean", "meshgrid", "min", "minimum", "mod", "moveaxis", "multiply",
    "nan", "nan_to_num", "ndim", "negative", "newaxis", "nn", "not_equal", "numerical_gradient",
    "one_hot", "ones", "ones_like", "outer", "pad", "pi", "pow", "power", "prod", "random", "ravel",
    "raw_ops", "reciprocal", "relu", "remainder", "repeat", "reshape", "right_shift", "rint",
    "roll", "round", "rsqrt", "save_npy", "save_safetensors", "scan", "set_check_numerics",
    "set_memory_limit", "set_thread_count", "set_tracing_implementation", "shape", "sigmoid",
    "sign", "sin", "sinh", "size", "softmax", "softmax_cross_entropy", "softplus", "sort",
    "sparse_softmax_cross_entropy", "split", "sqrt", "square", "squeeze", "stack", "std",
    "stop_gradient", "subtract", "sum", "swapaxes", "switch", "take", "take_along_axis", "tan",
    "tanh", "tensordot", "tile", "top_k", "trace", "transpose", "tree", "tril", "triu",
    "true_divide", "trunc", "uint8", "uint16", "uint32", "uint64", "unstack", "value_and_grad",
    "var", "vdot", "vjp", "vmap", "vstack", "where", "while_loop", "xlogy", "zeros", "zeros_like",
]  # fmt: skip
