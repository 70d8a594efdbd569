"""Threads that last for one evaluation, so that forks and concurrent callers share nothing."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from functools import cached_property
from threading import Lock
from typing import TypeVar

import numba
import scipy.linalg  # noqa: F401  # loads the BLAS that compiled code calls
from threadpoolctl import ThreadpoolController

Task = TypeVar("Task")
Result = TypeVar("Result")

_WORTH_A_THREAD = 20_000_000  # multiplications


class _OneBlasThread:
    """Idle BLAS threads spin, and would take the cores from ours.

    The setting is the whole process's, so only the last of several callers to leave restores it.
    """

    def __init__(self) -> None:
        self._lock, self._callers, self._limit = Lock(), 0, ExitStack()

    @cached_property
    def _controller(self) -> ThreadpoolController:
        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if self._callers == 0:
                self._limit.enter_context(self._controller.limit(limits=1, user_api="blas"))
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if self._callers == 0:
                self._limit.close()


one_blas_thread = _OneBlasThread()


def run_in_order(
    work: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    cost: float,
    writes: Callable[[Task], Iterable[int]] = lambda _: (),
) -> Iterator[Result]:
    """Yield each task's result. Tasks that write to the same place run in the order given.

    The outcome is therefore the same, to the bit, with any number of threads.
    """
    threads = min(numba.config.NUMBA_NUM_THREADS, int(cost / _WORTH_A_THREAD))  # type: ignore[attr-defined]
    if threads < 2:
        yield from map(work, tasks)
        return

    def after(earlier: list[Future[Result]], task: Task) -> Result:
        for future in earlier:
            future.result()
        return work(task)

    pool = ThreadPoolExecutor(threads)
    try:
        futures = []
        last_writer: dict[int, Future[Result]] = {}
        for task in tasks:
            earlier = [last_writer[place] for place in writes(task) if place in last_writer]
            futures.append(pool.submit(after, earlier, task))
            last_writer.update(dict.fromkeys(writes(task), futures[-1]))
        futures.reverse()
        while futures:
            yield futures.pop().result()
    finally:
        pool.shutdown(cancel_futures=True)
