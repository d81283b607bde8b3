"""One set of names for unigrad and JAX, so that each problem is written once.

UNIGRAD_BENCH_LIBRARY says which of them this process runs.
"""

import functools
import importlib
import os
from collections.abc import Callable
from typing import Any

import numpy as np

# A function, and its arguments as NumPy arrays.
Problem = tuple[Callable[..., Any], tuple[Any, ...]]
Builder = Callable[..., Problem]

root: Any = importlib.import_module(os.environ["UNIGRAD_BENCH_LIBRARY"])
IS_JAX = root.__name__ == "jax"
if IS_JAX:
    root.config.update("jax_enable_x64", True)
    root.config.update("jax_cpu_enable_async_dispatch", False)
else:
    root.set_thread_count(1)


def _part(of_jax: str, ours: Any = root) -> Any:
    return importlib.import_module(f"jax.{of_jax}") if IS_JAX else ours


xp, _lax, _nn, _special = map(_part, ("numpy", "lax", "nn", "scipy.special"))
grad, value_and_grad, jvp, vmap = root.grad, root.value_and_grad, root.jvp, root.vmap
jacfwd, jacrev, hessian = root.jacfwd, root.jacrev, root.hessian
cond, fori_loop, scan, while_loop = _lax.cond, _lax.fori_loop, _lax.scan, _lax.while_loop
sigmoid, softplus = _nn.sigmoid, _nn.softplus
lgamma, logsumexp = _special.gammaln, _special.logsumexp
segment_sum = _part("ops").segment_sum
solve_triangular = _part("scipy.linalg", xp.linalg).solve_triangular
ready: Callable[[Any], Any] = root.block_until_ready if IS_JAX else lambda results: results

CASES: dict[str, Callable[[], Problem]] = {}


def case(name: str, *sizes: int | str | tuple[int, ...]) -> Callable[[Builder], Builder]:
    """Registers a builder as name:size, for each size."""

    def add(builder: Builder) -> Builder:
        for size in sizes or [()]:
            arguments = size if isinstance(size, tuple) else (size,)
            suffix = ":" + ",".join(map(str, arguments)) if arguments else ""
            CASES[name + suffix] = functools.partial(builder, *arguments)
        return builder

    return add


def rng() -> np.random.Generator:
    return np.random.default_rng(31337)
