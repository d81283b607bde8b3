"""Exceptions, signals, threads, lifetimes and shared memory."""

import asyncio
import contextlib
import gc
import os
import signal
import threading
import traceback
import weakref
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from cases import assert_same, normal, run_python, traced_only

import unigrad as ug


class Mine(BaseException):
    pass


def fail(*_: Any) -> Any:
    raise Mine


@pytest.mark.parametrize(
    "f",
    [
        fail,
        lambda x: ug.while_loop(lambda _: True, lambda y: ug.cond(y > 0, fail, fail), x),
        lambda x: ug.scan(fail, x, length=2),
        ug.grad(ug.custom_gradient(lambda x: (x, fail))),
    ],
)
def test_an_exception_in_a_callback_comes_out_as_itself(f: Any) -> None:
    compiled = ug.function(f)
    for _ in range(2):
        with pytest.raises(Mine) as caught:
            compiled(1.0)
        assert traceback.extract_tb(caught.tb)[-1].name == "fail"
    assert not ug.is_tracing() and ug.add(1, 1) == 2


def test_endless_recursion_is_an_error() -> None:
    def f(x: Any) -> Any:
        return ug.cond(x > 0, f, f, x)

    with pytest.raises((RecursionError, ug.ResourceExhaustedError)):
        ug.function(f)(1.0)


@ug.function
def spin(x: Any) -> Any:
    return ug.while_loop(lambda y: y.sum() < 1e9, ug.sin, x)


@contextlib.contextmanager
def signal_soon(number: int, handler: Any) -> Iterator[None]:
    """The signal comes from a Python thread, which can run only if the GIL has been released."""
    previous = signal.signal(number, handler)
    timer = threading.Timer(0.05, os.kill, (os.getpid(), number))
    timer.start()
    try:
        yield
    finally:
        timer.join()
        signal.signal(number, previous)


@pytest.mark.parametrize("shape", [(), (100,)])
def test_ctrl_c_stops_an_endless_loop(shape: tuple[int, ...]) -> None:
    with pytest.raises(KeyboardInterrupt), signal_soon(signal.SIGINT, signal.default_int_handler):
        spin(np.ones(shape))
    assert spin(np.full(shape, 1e9)).min() == 1e9


def test_a_handler_that_returns_lets_the_run_go_on() -> None:
    seen = []
    handled = signal_soon(signal.SIGINT, lambda *_: seen.append(ug.execute("Shape", [1])))
    with pytest.raises(TimeoutError), ug.deadline(0.3), handled:
        spin(1.0)
    assert len(seen) == 1


def test_limits_and_checks_raise_and_can_be_lifted() -> None:
    try:
        ug.set_thread_count(1)
        ug.set_check_numerics(True)
        with pytest.raises(ValueError, match="Log.*NaN"):
            ug.function(ug.log)(-1.0)
        ug.set_memory_limit(2**30)
        with pytest.raises(MemoryError):
            ug.ones(2**28)
    finally:
        ug.set_memory_limit(0)
        ug.set_check_numerics(False)
        ug.set_thread_count(0)
    assert ug.isnan(ug.log(-1.0))


def test_threads_share_a_function_and_not_a_tape() -> None:
    slope = ug.function(ug.grad(lambda x: ug.sum(x**3)))
    points = [normal(i % 3 + 1, seed=i) for i in range(60)]
    with ThreadPoolExecutor(4) as pool:
        assert_same(list(pool.map(slope, points)), [3 * x**2 for x in points])
        assert ug.function(lambda: pool.submit(ug.is_tracing).result())() is False


def test_another_thread_cannot_reach_a_recording_tape_through_one_inside_it() -> None:
    x = ug.asarray(3.0)
    with ThreadPoolExecutor(1) as pool:
        with ug.Tape(), ug.Tape() as inner:
            inner.watch(x)
            y = x * x
        with ug.Tape():
            with ug.Tape() as busy:
                busy.watch(x)
            with pytest.raises(ug.FailedPreconditionError, match="another thread"):
                pool.submit(busy.gradient, x, x).result()
        assert_same(pool.submit(inner.gradient, y, x).result(), 6.0)


def test_each_task_has_its_own_tape() -> None:
    async def slope(value: float) -> Any:
        x = ug.asarray(value)
        with ug.Tape(zero_gradients=True) as tape:
            tape.watch(x)
            await asyncio.sleep(0)
            y = x * x + await asyncio.to_thread(ug.sin, x)
        return tape.gradient(y, x)

    async def both() -> Any:
        return await asyncio.gather(slope(1.0), slope(2.0))

    assert_same(asyncio.run(both()), [2.0, 4.0])


def test_a_block_that_ends_late_leaves_a_tape_recording() -> None:
    def batches() -> Iterator[None]:
        with ug.deadline(60):
            yield

    x, pending = ug.asarray(3.0), batches()
    next(pending)
    with ug.Tape() as tape:
        tape.watch(x)
        next(pending, None)
        y = x * x
    assert_same(tape.gradient(y, x), 6.0)


@traced_only
def test_a_finaliser_may_use_tensors_in_a_cycle_and_at_exit() -> None:
    script = """
    import gc, os
    os.environ["UNIGRAD_CHECK_HANDLES"] = "1"
    import unigrad as ug

    class Model:
        def __init__(self, weights, optimizer):
            self.weights, self.optimizer, self.cycle = weights, optimizer, self
        def __del__(self, write=os.write):  # At exit, sys.stdout may be gone already.
            write(1, f"{self.optimizer.step(self.weights, self.weights, [])[0]}\\n".encode())

    Model(ug.ones(2), ug.SGD(0.5))
    gc.collect()
    kept = Model(ug.ones(1), ug.SGD(0.25))
    """
    assert run_python(script) == "[0.5 0.5]\n[0.75]\n"


def test_a_model_that_holds_its_own_function_is_collected() -> None:
    class Model:
        def __init__(self) -> None:
            self.step = ug.function(lambda x: ug.cond(x > 0, self.forward, self.forward, x))

        def forward(self, x: Any) -> Any:
            return x + 1

    model = Model()
    model.step(1.0)
    alive = weakref.ref(model)
    del model
    gc.collect()
    assert alive() is None


WORK = """
    import gc, os, sys, threading
    os.environ["UNIGRAD_CHECK_HANDLES"] = "1"
    import numpy as np, unigrad as ug
    ug.set_tracing_implementation(sys.argv[1])

    def work():
        double = ug.custom_gradient(lambda x: (2 * x, lambda upstream: 2 * upstream))
        f = ug.function(lambda x: ug.scan(lambda c, y: (double(c) * y, (c, y)), 1.0, x)[0])
        x = ug.from_dlpack(np.ones(3))
        with ug.Tape(persistent=True) as tape:
            tape.watch(x)
            y = f(x)
        try:
            f(1.0)
        except ValueError:
            pass
        graph = ug.import_graph(ug.export_graph(ug.sin, x))
        kept = [tape, f, tape.gradient(y, x).numpy(), x.__dlpack__(max_version=(1, 0)), graph(x)]
        kept += [ug.check_gradients(f, x), ug.Adam().init(x), kept]
        return kept
"""


@traced_only
def test_nothing_leaks_and_exit_is_quiet(mode: str) -> None:
    check = """
    from unigrad import _keeping, _library, _status
    def count():
        work()
        while gc.collect():
            pass
        return _library.lib.UG_NumLiveHandles() - len(_status.idle_statuses)
    print(count() - count(), len(_keeping.by_token))
    _status.call(_library.lib.UG_TakeHandleError)
    ug.kept = np.kept = sys.kept = work()
    ug.Tape().__enter__()
    endless = ug.function(lambda x: ug.while_loop(lambda y: y < 9, ug.sin, x))
    threading.Thread(target=endless, args=[1.0], daemon=True).start()
    tracing = threading.Event()
    def busy():
        while True:
            tracing.set()
    threading.Thread(target=ug.function(busy), daemon=True).start()
    tracing.wait()
    """
    assert run_python(WORK + check, mode) == "0 0\n"


class Legacy:
    """A producer and consumer from before DLPack had versions."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack__(self, stream: None = None) -> Any:
        return self.array.__dlpack__()

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()


@traced_only
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "int64", "float32", "float64"])
def test_dlpack_shares_memory_both_ways(dtype: str) -> None:
    array = np.arange(6).reshape(2, 3).astype(dtype)
    x = ug.from_dlpack(array, copy=False)
    view = np.from_dlpack(x, copy=False)  # type: ignore[arg-type]
    assert np.shares_memory(view, array) and not view.flags.writeable
    assert np.shares_memory(ug.from_dlpack(Legacy(array)), array)
    for copied in (np.from_dlpack(x), np.from_dlpack(Legacy(x)), ug.from_dlpack(array, copy=True)):
        assert np.array_equal(copied, array) and not np.shares_memory(copied, array)
    assert_same(
        [ug.from_dlpack(y) for y in (array.T, array[:0], x[0, 0])],
        [array.T, array[:0], array[0, 0]],
    )
    with pytest.raises(BufferError):
        ug.from_dlpack(array.T, copy=False)
    alive = weakref.ref(array)
    del array, x
    assert alive() is not None
    del view
    assert alive() is None
