"""Times operations on tiny tensors, which is to say the binding itself."""

import timeit

import numpy as np

import unigrad as ug

array = np.ones(4, np.float32)
x = ug.asarray(array)
NAMES = {
    "np": np,
    "ug": ug,
    "array": array,
    "x": x,
    "compiled": ug.function(ug.sin),
    "nested": ug.function(lambda nest: ug.tree.map(ug.sin, nest)),
    "nest": [{"w": x, "b": x}] * 5,
    "slope": ug.grad(lambda x: ug.sum(x * x)),
}
STATEMENTS = [
    "array + array",
    *("x + x", "x * 2", "x / x", "x < 2", "ug.sin(x)", "x.sum()", "x[1:]"),
    *("ug.asarray(array)", "np.asarray(x)", "compiled(x)", "nested(nest)", "slope(x)"),
]

for statement in STATEMENTS:
    seconds = min(timeit.repeat(statement, number=50, repeat=200, globals=NAMES)) / 50
    print(f"{statement:20} {seconds * 1e6:6.1f} µs")
