"""Compile hot loops with numba, without importing it until one of them runs.

`@jitable` marks a plain function that kernels may call; from Python it stays the NumPy function that it was.
`@kernel` marks an entry point, compiled on its first call and cached on disk.
"""

import hashlib
import logging
import math
import threading
from collections.abc import Callable
from functools import cache, update_wrapper
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# No fastmath: it lets sums be reordered by vector width, and one seed must give the same digits on every machine.
_OPTIONS: dict[str, Any] = {"error_model": "numpy"}
_jitable: dict[Callable[..., Any], dict[str, Any]] = {}
_registered: set[Callable[..., Any]] = set()
_lock = threading.Lock()
_has_spoken = threading.Event()


def jitable(function: Function) -> Function:
    """Let kernels call this function."""
    _jitable[function] = {}
    return function


def inlined(function: Function) -> Function:
    """Let kernels call this function, and paste it into the caller so that a loop around it can use SIMD."""
    _jitable[function] = {"forceinline": True}
    return function


def kernel(function: Function) -> Function:
    """Compile this function on its first call. It releases the GIL, and other kernels cannot call it."""
    compiled = None

    def call(*arguments: Any) -> Any:
        nonlocal compiled
        if compiled is None:
            with _lock:
                compiled = compiled or _compile(cast(FunctionType, function))
        return compiled(*arguments)

    return cast(Function, update_wrapper(call, function))


def _compile(function: FunctionType) -> Callable[..., Any]:
    import numba
    from numba.extending import register_jitable

    _prepare_numba()
    callees, digest = _dependencies(function)
    for callee in callees - _registered:
        register_jitable(**_OPTIONS, **_jitable[callee])(callee)
        _registered.add(callee)
    # numba names its cache files after the function and watches only that function's own file.
    function.__qualname__ = f"{function.__name__}_{digest}"
    try:
        return numba.njit(function, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:  # no folder to cache in
        _say_once("No folder can hold compiled code, so every run compiles. Set NUMBA_CACHE_DIR to a writable one.")
        return numba.njit(function, nogil=True, **_OPTIONS)


def _dependencies(function: FunctionType) -> tuple[set[FunctionType], str]:
    """The jitable functions that `function` reaches, and a digest of their source and the constants that they read."""
    callees: set[FunctionType] = set()
    digest = hashlib.sha256(Path(__file__).read_bytes())
    waiting = [function]
    while waiting:
        current = waiting.pop()
        digest.update(Path(current.__code__.co_filename).read_bytes())
        for name in _names(current.__code__):
            value = current.__globals__.get(name)
            if isinstance(value, FunctionType) and value in _jitable and value not in callees:
                callees.add(value)
                waiting.append(value)
            elif isinstance(value, int | float | np.ndarray):
                digest.update(np.asarray(value).tobytes())
    return callees, digest.hexdigest()[:12]


def _names(code: CodeType) -> list[str]:
    nested = (name for inner in code.co_consts if isinstance(inner, CodeType) for name in _names(inner))
    return [*code.co_names, *nested]


def _say_once(notice: str) -> None:
    """The first notice about compiling stands for the whole process."""
    if not _has_spoken.is_set():
        _has_spoken.set()
        logging.getLogger("holdsup").warning(notice)


@cache
def _prepare_numba() -> None:
    from numba.core import event
    from numba.extending import overload
    from scipy.special import ndtr

    overload(ndtr)(lambda x: lambda x: 0.5 * math.erfc(-x * math.sqrt(0.5)))

    class Announcer(event.Listener):
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"].py_func.__module__.startswith("holdsup"):
                _say_once("Compiling for this computer; only a first run waits for this.")

        def on_end(self, ended: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
