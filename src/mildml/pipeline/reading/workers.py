"""Call a function on many tasks in processes that may crash or hang, at the cost of one task.

The standard pools do not fit: one death breaks all of their pending work, a hung call cannot be
ended, and without fork they run the user's main script again in each worker.
"""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from queue import Queue, SimpleQueue
from typing import IO, Any

from mildml.errors import MildMLError

Results = Generator[Any, None, None]

_BATCHES_AHEAD = 64  # of results that nobody has taken yet
_TIMED_OUT = 1  # faulthandler's exit status
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


@dataclass(frozen=True)
class Job:
    """A worker calls `prepare(settings)` once, then `function(settings, batch)` for each batch."""

    function: Callable[[Any, list[Any]], list[Any]]
    prepare: Callable[[Any], object] | None
    settings: Any
    seconds_per_batch: float


@dataclass(frozen=True)
class Lost:
    """In place of the result of a task that, on its own, ended its worker or ran out of time."""

    task: Any
    timed_out: bool


def in_batches(tasks: Iterable[Any], total: int, largest: int, workers: int) -> Iterator[list[Any]]:
    """Batches shrink towards the end, so that the workers finish together."""
    tasks = iter(tasks)
    while batch := list(islice(tasks, max(min(total // (2 * workers), largest), 1))):
        total -= len(batch)
        yield batch


def run_in_workers(job: Job, batches: Iterator[list[Any]], count: int) -> Results:
    """Start `count` workers now, and yield results as they come. Closing it ends the workers."""
    results = _gather(job, batches, count)
    next(results)
    return results


def _gather(job: Job, batches: Iterator[list[Any]], count: int) -> Results:
    news: Queue[list[Any] | Exception | None] = Queue(max(_BATCHES_AHEAD, 2 * count))
    workers = [Worker(job) for _ in range(count)]
    one_at_a_time = threading.Lock()

    def next_batch() -> list[Any]:
        with one_at_a_time:
            return next(batches, [])

    def drive(worker: Worker) -> None:
        try:
            for batch in iter(next_batch, []):
                news.put(worker.run(batch))
            news.put(None)
        except Exception as error:
            news.put(error)
        finally:
            worker.close()

    try:
        for worker in workers:
            threading.Thread(target=drive, args=[worker], daemon=True).start()
        yield None
        for _ in workers:
            while (results := news.get()) is not None:
                if isinstance(results, Exception):
                    raise results
                yield from results
    finally:
        for worker in workers:
            worker.close()
        while not news.empty():  # frees the threads that wait for room
            news.get()


class Worker:
    """One process, started when first needed and again after each death."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._lock = threading.Lock()

    def run(self, batch: list[Any]) -> list[Any]:
        """One result for each task. An exception in the job's functions is raised here."""
        results = self._try(batch)
        if isinstance(results, Lost):
            if results.timed_out and len(batch) == 1:
                return [results]
            # Any task may be the cause, or none: the system kills processes too.
            singles = [self._try([task]) for task in batch]
            return [single if isinstance(single, Lost) else single[0] for single in singles]
        return results

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _try(self, batch: list[Any]) -> list[Any] | Lost:
        try:
            process = self._process or self._start()
            results: list[Any] = _ask(process, batch)
        except EOFError:
            timed_out = process.wait() == _TIMED_OUT
            self._stop()
            return Lost(batch[0], timed_out)
        except BaseException:
            self._stop()
            raise
        return results

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise MildMLError("The workers were stopped.")
            process = self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # decoders' chatter, and tracebacks at Ctrl-C
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        try:
            _ask(process, self.job)
        except EOFError:
            raise MildMLError(
                f"A worker process ended as it started (status {process.wait()}). "
                "Check that memory is free, or lower --jobs."
            ) from None
        return process

    def _stop(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process:
                with suppress(OSError), process:  # which closes the pipes, and waits
                    process.kill()


def _ask(process: subprocess.Popen[bytes], message: object) -> Any:
    """The process's answer; EOFError if it died first."""
    assert process.stdin and process.stdout
    try:
        _send(process.stdin, message)
        answer = pickle.load(process.stdout)
    except (OSError, pickle.UnpicklingError) as error:
        raise EOFError from error
    if isinstance(answer, Exception):
        raise answer
    return answer


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _serve() -> None:
    """The worker's own side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the answers
    batches: SimpleQueue[list[Any]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                batches.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # the pipe closes when the parent goes, however it goes

    try:
        job: Job = pickle.load(sys.stdin.buffer)
        if job.prepare:
            job.prepare(job.settings)
        threading.Thread(target=listen, daemon=True).start()
        _send(answers, None)
        while True:
            batch = batches.get()
            # This timer needs no interpreter lock, so it also ends a loop inside a decoder.
            faulthandler.dump_traceback_later(job.seconds_per_batch, exit=True)
            results = job.function(job.settings, batch)
            faulthandler.cancel_dump_traceback_later()
            _send(answers, results)
    except Exception as error:
        _send(answers, error)
    finally:
        os._exit(0)
