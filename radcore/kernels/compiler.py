"""Compiler policy: serial, no fast-math, no allocation, and the GIL released."""

import functools
import inspect
import typing
from collections.abc import Callable
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.compiler import Compiler
from numba.extending import intrinsic

from .cache import KernelCache

F = TypeVar("F", bound=Callable[..., Any])

INTERPRETED = bool(numba.config.DISABLE_JIT)
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "forceinline": True}
_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}


class _Inlined(Compiler):
    """Leaves optimising to the caller that inlines the function. Doing it twice adds a fifth to compilation."""

    def __init__(self, typing_context: Any, target_context: Any, library: Any, *others: Any) -> None:
        library = target_context.codegen().create_library("radcore")
        library._optimize_final_module = lambda: None
        super().__init__(typing_context, target_context, library, *others)


def kernel(function: F) -> F:
    """Make `function` callable from other kernels, for whatever types they pass."""
    return typing.cast(F, numba.njit(no_cpython_wrapper=True, pipeline_class=_Inlined, **_OPTIONS)(function))


def exported(inner: F) -> F:
    """A kernel that users can call, from Python or from their own compiled code."""
    return inner if INTERPRETED else typing.cast(F, numba.njit(**_OPTIONS)(_python(inner)))


def entry(inner: F) -> F:
    """A kernel callable from Python, compiled or loaded now for its annotated types alone."""
    if INTERPRETED:
        return _wrapping_silently(inner)
    function = _python(inner)
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    parameters = inspect.signature(function).parameters.values()
    dispatcher.compile(tuple(_numba_type(parameter.annotation) for parameter in parameters))
    dispatcher.disable_compile()
    return typing.cast(F, dispatcher)


def primitive(lowering: Callable[..., Any]) -> Callable[[F], F]:
    """Compile the decorated function as `lowering`. Its own body runs when the JIT is disabled."""
    return lambda function: function if INTERPRETED else intrinsic(prefer_literal=True)(lowering)


def _python(inner: Any) -> Any:
    return inner.py_func


def _numba_type(annotation: Any) -> Any:
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    if typing.get_origin(annotation) is tuple:
        return numba.types.BaseTuple.from_types([_numba_type(item) for item in typing.get_args(annotation)])
    layout = annotation.__metadata__[0]
    item = numba.from_dtype(np.dtype(layout.dtype))
    return numba.types.Array(item, layout.ndim, layout.order, readonly=not layout.written)


def _wrapping_silently(function: F) -> F:
    """Interpreted arithmetic overflows as machine arithmetic does, and returns Python numbers."""

    def plain(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(plain, value))
        return value.item() if isinstance(value, np.generic) else value

    @functools.wraps(function)
    def run(*args: Any) -> Any:
        with np.errstate(all="ignore"):
            return plain(function(*args))

    return typing.cast(F, run)
