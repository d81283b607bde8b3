"""Differentiable tensor computing, in the manner of NumPy and JAX. See docs/python.md."""

# A module with many public names lists them itself, in its `__all__`.
# ruff: noqa: F403, F405

import sys as _sys
from math import e, inf, nan, pi

from numpy import (
    bool_,
    complex64,
    complex128,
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

from unigrad import (
    _complex,
    _context,
    _creation,
    _devices,
    _elementwise,
    _errors,
    _files,
    _library,
    _lookup,
    _methods,
    _model,
    _products,
    _reductions,
    _shapes,
    _special,
    _status,
    fft,
    init,
    linalg,
    nn,
    random,
    raw_ops,
    tree,
)
from unigrad._checker import CheckReport, check_gradients, numerical_gradient
from unigrad._complex import *
from unigrad._context import *
from unigrad._control_flow import cond, fori_loop, scan, switch, while_loop
from unigrad._creation import *
from unigrad._custom_gradient import custom_gradient, custom_jvp
from unigrad._custom_op import io_callback, pure_callback, register_op
from unigrad._devices import *
from unigrad._dlpack import from_dlpack
from unigrad._dtypes import bfloat16
from unigrad._elementwise import *
from unigrad._errors import *
from unigrad._execute import execute, list_ops
from unigrad._files import *
from unigrad._function import Function, function
from unigrad._graph import (
    Graph,
    TensorSpec,
    export_graph,
    export_onnx,
    export_stablehlo,
    import_graph,
)
from unigrad._implicit import custom_root, fixed_point
from unigrad._indexing import take, take_along_axis
from unigrad._library import get_include, get_library
from unigrad._lookup import *
from unigrad._model import *
from unigrad._operands import asarray
from unigrad._optimizers import SGD, Adam, AdamW, Optimizer
from unigrad._products import *
from unigrad._reductions import *
from unigrad._shapes import *
from unigrad._special import *
from unigrad._tape import Tape, stop_gradient
from unigrad._tensor import ArrayLike, Tensor
from unigrad._transforms import (
    grad,
    hessian,
    jacfwd,
    jacobian,
    jacrev,
    jvp,
    linearize,
    value_and_grad,
    vjp,
)
from unigrad._vmap import vmap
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
mod = remainder
pow = power
true_divide = divide

_methods.attach(_sys.modules[__name__])

__all__ = [
    "Adam", "AdamW", "ArrayLike", "CheckReport", "Function", "Graph", "Optimizer", "SGD", "Tape",
    "Tensor", "TensorSpec", "absolute", "acos", "amax", "amin", "array", "asarray", "asin", "atan",
    "atan2", "avg_pool", "bfloat16", "bool_", "check_gradients", "concat", "cond", "conv2d",
    "custom_gradient", "e", "execute", "export_graph", "float16", "float32", "float64", "fori_loop",
    "from_dlpack", "function", "gelu", "get_include", "get_library", "grad", "hessian",
    "import_graph", "inf", "init", "int8", "int16", "int32", "int64", "jacobian", "jacrev", "jit",
    "jvp", "linalg", "list_ops", "log_softmax", "max_pool", "mod", "nan", "newaxis", "nn",
    "numerical_gradient", "one_hot", "pi", "pow", "random", "raw_ops", "relu", "scan", "softmax",
    "softmax_cross_entropy", "sparse_softmax_cross_entropy", "stop_gradient", "switch", "take",
    "take_along_axis", "tree", "true_divide", "uint8", "uint16", "uint32", "uint64",
    "value_and_grad", "vjp", "vmap", "while_loop", "custom_jvp", "custom_root", "fixed_point",
    "io_callback", "jacfwd", "linearize", "pure_callback", "register_op", "export_stablehlo",
    "export_onnx",
]  # fmt: skip
__all__ += ["complex64", "complex128", "fft", *_complex.__all__]
__all__ += _context.__all__
__all__ += _creation.__all__
__all__ += _devices.__all__
__all__ += _elementwise.__all__
__all__ += _errors.__all__
__all__ += _files.__all__
__all__ += _lookup.__all__
__all__ += _model.__all__
__all__ += _products.__all__
__all__ += _reductions.__all__
__all__ += _shapes.__all__
__all__ += _special.__all__
__all__.sort()
