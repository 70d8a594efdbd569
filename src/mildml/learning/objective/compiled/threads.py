"""Threads that last for one evaluation, so that forks and concurrent callers share nothing."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numba

Task = TypeVar("Task")
Result = TypeVar("Result")

_WORTH_A_THREAD = 20_000_000  # multiplications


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
