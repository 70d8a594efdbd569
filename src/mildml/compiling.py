"""Compiled code: the one Numba decorator, whose cache is never stale and never required."""

# mypy: allow-untyped-calls

import hashlib
import inspect
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TypeVar, overload

import numba
import numpy as np
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")
Result = TypeVar("Result")


@overload
def compiled(function: Function, /, **options: Any) -> Function: ...
@overload
def compiled(**options: Any) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, **options: Any) -> Any:
    """Use as `numba.njit`, with or without options. The machine code is cached on disk.

    Where no folder can be written, each process compiles for itself.
    """
    if function is None:
        return lambda function: compiled(function, **options)
    # The C wrapper serves only functions kept in typed containers, and is slow to build.
    options.setdefault("no_cfunc_wrapper", True)
    dispatcher: Any = numba.njit(function, **options)
    with suppress(RuntimeError):  # Numba found no folder to write in.
        dispatcher._cache = _SourceCache(function)
        _source(inspect.getfile(function))  # Read now: it may be edited before the first call.
    return dispatcher


def inlined(function: Function) -> Function:
    """For a step of a compiled loop that allocates nothing, and that Python never calls.

    Counting references to each array in its arguments would take longer than the step itself.
    """
    options = {"_nrt": False, "forceinline": True, "fastmath": True, "error_model": "numpy"}
    return compiled(function, no_cpython_wrapper=True, **options)


def pasted(function: Function) -> Function:
    """For the outermost such steps. Compiling them apart would optimise all the others twice."""
    return compiled(function, inline="always")


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """For compiled work that releases the interpreter's lock."""
    if len(items) < 2:
        return list(map(work, items))
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        return list(threads.map(work, items))


class _SourceCache(FunctionCache):
    """Numba watches a function's own file. This also watches what it takes from others."""

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        key = super()._index_key(signature, codegen)
        digest = hashlib.sha256(repr(_field_names(signature)).encode())
        for part in _ingredients(self._py_func, set()):
            digest.update(part)
        return key, digest.hexdigest()

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(OSError):  # A full disk costs only the next run's time.
            super().save_overload(signature, result)


def _ingredients(function: Any, seen: set[Any]) -> Iterator[bytes]:
    """The source files and the constants that end up in a function's machine code."""

    def ours(module: str) -> bool:
        return module.partition(".")[0] in ("mildml", function.__module__.partition(".")[0])

    seen.add(function)
    yield _source(inspect.getfile(function))
    names = sorted(set(_global_names(function.__code__)))
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [value for value in values if isinstance(value, ModuleType) and ours(value.__name__)]
    values += [vars(module)[name] for module in modules for name in names if name in vars(module)]
    for value in values:
        if isinstance(value, int | float | str | tuple | np.generic | np.ndarray):
            yield pickle.dumps(value)
        elif isinstance(value, type):
            yield repr(getattr(value, "_fields", ())).encode()
        elif callable(value):
            callee = inspect.unwrap(value)
            if inspect.isfunction(callee) and ours(callee.__module__) and callee not in seen:
                yield from _ingredients(callee, seen)


@cache
def _source(path: str) -> bytes:
    """A file's digest, as it was when this process first met it."""
    return hashlib.sha256(Path(path).read_bytes()).digest()


def _global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _global_names(constant)


def _field_names(types: Any) -> list[Any]:
    """Machine code reads a named tuple by position, so the order of its fields matters."""
    return [
        (getattr(kind, "fields", ()), _field_names(kind))
        for kind in types
        if isinstance(kind, numba.types.BaseTuple)
    ]
