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
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from queue import Queue, SimpleQueue
from typing import IO, Any

from mildml.errors import MildMLError

_TASKS_AHEAD = 4  # so that a worker does not wait while this process is busy
_RESULTS_AHEAD = 1024
_TIMED_OUT = 1  # faulthandler's exit status
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


@dataclass(frozen=True)
class Job:
    """A worker calls `prepare(settings)` once, then `function(settings, task)` for each task."""

    function: Callable[[Any, Any], Any]
    prepare: Callable[[Any], object]
    settings: Any
    seconds_per_task: float


@dataclass(frozen=True)
class Lost:
    """In place of the result of a task that crashed its worker twice, or ran out of time."""

    task: Any
    timed_out: bool


def run_in_workers(job: Job, tasks: Iterable[Any], count: int) -> Generator[Any, None, None]:
    """Start `count` workers now, and yield results as they come. Closing it ends the workers."""
    results = _gather(job, iter(tasks), count)
    next(results)
    return results


def _gather(job: Job, tasks: Iterator[Any], count: int) -> Generator[Any, None, None]:
    results: Queue[Any] = Queue(_RESULTS_AHEAD)
    workers = [Worker(job) for _ in range(count)]
    shared_tasks = _SharedIterator(tasks)

    def drive(worker: Worker) -> None:
        try:
            for result in worker.run(shared_tasks):
                results.put(result)
            results.put(worker)
        except Exception as error:
            results.put(error)
        finally:
            worker.close()

    try:
        for worker in workers:
            threading.Thread(target=drive, args=[worker], daemon=True).start()
        yield None
        while count:
            result = results.get()
            if isinstance(result, Exception):
                raise result
            if isinstance(result, Worker):
                count -= 1
            else:
                yield result
    finally:
        for worker in workers:
            worker.close()
        while not results.empty():  # frees the threads that wait for room
            results.get()


class _SharedIterator(Iterator[Any]):
    def __init__(self, items: Iterator[Any]) -> None:
        self._items = items
        self._lock = threading.Lock()

    def __next__(self) -> Any:
        with self._lock:
            return next(self._items)


class Worker:
    """One process, started when first needed and again after each death."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._process: subprocess.Popen[bytes] | None = None
        self.closed = False
        self._lock = threading.Lock()

    def run(self, tasks: Iterator[Any]) -> Iterator[Any]:
        """One result for each task, in order. An exception in the function is raised here."""
        try:
            yield from self._run(tasks)
        except BaseException:
            self.close()
            raise

    def _run(self, tasks: Iterator[Any]) -> Iterator[Any]:
        pending: deque[Any] = deque()
        sent, retried = 0, False
        while not self.closed:
            pending.extend(islice(tasks, _TASKS_AHEAD - len(pending)))
            if not pending:
                return
            process = self._process or self._start()
            for task in islice(pending, sent, None):
                _send(process.stdin, task)
            try:
                result = _receive(process.stdout)
                sent = len(pending) - 1
            except EOFError:
                timed_out = process.wait() == _TIMED_OUT
                self._stop()
                sent = 0
                # The system may have killed the worker through no fault of this task's.
                if not (timed_out or retried):
                    retried = True
                    continue
                result = Lost(pending[0], timed_out)
            pending.popleft()
            retried = False
            yield result

    def close(self) -> None:
        self.closed = True
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self.closed:
                raise MildMLError("The workers were stopped.")
            process = self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # decoders' chatter, and tracebacks at Ctrl-C
                env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            )
        _send(process.stdin, self.job)
        try:
            _receive(process.stdout)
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
                process.kill()
                with suppress(OSError), process:  # closes the pipes, and waits
                    pass


def _send(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe
    with suppress(OSError):  # a death shows when the answer is read
        pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        pipe.flush()


def _receive(pipe: IO[bytes] | None) -> Any:
    assert pipe
    try:
        message = pickle.load(pipe)
    except pickle.UnpicklingError as error:
        raise EOFError from error
    if isinstance(message, Exception):
        raise message
    return message


def _serve() -> None:
    """The worker's own side."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not land among the answers
    tasks: SimpleQueue[Any] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)  # the pipe closes when the parent goes, however it goes

    try:
        job: Job = pickle.load(sys.stdin.buffer)
        job.prepare(job.settings)
        threading.Thread(target=listen, daemon=True).start()
        _send(answers, None)
        while True:
            task = tasks.get()
            # This timer needs no interpreter lock, so it also ends a loop inside a decoder.
            faulthandler.dump_traceback_later(job.seconds_per_task, exit=True)
            result = job.function(job.settings, task)
            faulthandler.cancel_dump_traceback_later()
            _send(answers, result)
    except Exception as error:
        _send(answers, error)
        os._exit(0)
