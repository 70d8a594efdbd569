"""Run the workers' job on a Dask cluster whose machines see the same files."""

# mypy: allow-untyped-calls

import logging
import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from mildml.errors import MildMLError
from mildml.pipeline.reading.workers import Job, Results, Worker

_BATCHES_PER_THREAD = 3
_SECONDS_TO_CONNECT = 10
_SECONDS_TO_FIND_WORKERS = 60

_this_thread = threading.local()


def run_on_cluster(job: Job, batches: Iterator[list[Any]], address: str) -> Results:
    """Connect now, and yield results as they come. Dask reruns the batches of a lost machine."""
    results = _gather(job, batches, address)
    next(results)
    return results


def _gather(job: Job, batches: Iterator[list[Any]], address: str) -> Results:
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise MildMLError(
            "--cluster needs Dask: pip install '.[cluster]' in mildml's folder"
        ) from None
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise MildMLError(f"No Dask scheduler answers at {address}: {error}") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_FIND_WORKERS)
        except TimeoutError:
            raise MildMLError(f"The cluster at {address} has no workers. Start some.") from None
        running = as_completed(loop=client.loop)

        def top_up() -> int:
            """Fill the queue for as many threads as the cluster has now."""
            threads = max(sum(client.nthreads().values()), 1)
            for batch in islice(batches, max(threads * _BATCHES_PER_THREAD - running.count(), 0)):
                running.add(client.submit(_run_batch, job, _Batch(batch), pure=False))
            return threads

        try:
            until_top_up = top_up()
            yield None
            for future in running:
                results = future.result()
                future.release()
                until_top_up -= 1
                if until_top_up == 0 or running.count() == 0:
                    until_top_up = top_up()
                yield from results
        except (KilledWorker, CancelledError, OSError) as error:
            raise MildMLError(
                f"The cluster at {address} failed ({type(error).__name__}). "
                "Check it and run again: finished photos are kept."
            ) from error


class _Batch:
    """Dask looks inside lists and dataclasses, and rebuilds them; it leaves this alone."""

    def __init__(self, tasks: list[Any]) -> None:
        self.tasks = tasks


def _run_batch(job: Job, batch: _Batch) -> list[Any]:
    """Each of Dask's threads keeps a process of ours, so a crashing decoder spares the machine."""
    worker: Worker | None = getattr(_this_thread, "worker", None)
    if worker is None or worker.job != job:
        if worker:
            worker.close()
        worker = _this_thread.worker = Worker(job)
    return worker.run(batch.tasks)
