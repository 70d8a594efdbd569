"""Single calls that decode a photo, made in a worker: a decoder's crash must cost only the call."""

import atexit
from collections.abc import Callable
from functools import partial
from queue import LifoQueue
from typing import Any, ParamSpec, TypeVar

from mildml.errors import MildMLError, UnreadableFile
from mildml.pipeline.reading.workers import Job, Lost, Worker

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

SECONDS_PER_PHOTO = 300
# A scan can take a gigabyte to decode, so calls beyond these wait their turn.
CALLS_AT_ONCE = 2


def in_worker(
    function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """Call a module's function. Paths must be absolute, as a worker outlives the call."""
    worker = _idle.get()
    try:
        [outcome] = worker.run([partial(function, *args, **kwargs)])
    finally:
        _idle.put(worker)
    if isinstance(outcome, Lost):
        raise UnreadableFile(reason_lost(outcome))
    if isinstance(outcome, MildMLError):
        raise outcome
    result: Result = outcome
    return result


def reason_lost(lost: Lost) -> str:
    if lost.timed_out:
        return f"not examined within {SECONDS_PER_PHOTO} seconds"
    return "it crashed the decoder, or memory ran out"


def _call(_: None, calls: list[Callable[[], Any]]) -> list[Any]:
    try:
        return [calls[0]()]
    except MildMLError as error:
        return [error]
    except MemoryError:
        return [UnreadableFile("not enough memory to examine it")]


# The last one used comes first, so that a second process starts only for calls that overlap.
_idle: LifoQueue[Worker] = LifoQueue()
for _worker in (Worker(Job(_call, None, None, SECONDS_PER_PHOTO)) for _ in range(CALLS_AT_ONCE)):
    atexit.register(_worker.close)
    _idle.put(_worker)
