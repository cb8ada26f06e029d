"""Compiled kernels on disk.

Numba's own cache misses edits to a callee's file, fails on a damaged entry or an unwritable directory,
and shares one index among racing writers. Here an entry is one checksummed file, named by everything its
machine code depends on and moved into place atomically. Any failure costs a compilation and no more.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parent
_DIGEST_SIZE = hashlib.sha256().digest_size


def directories() -> list[Path]:
    """Where entries are read from and written to, in order of preference."""
    if numba.config.CACHE_DIR:
        return [Path(numba.config.CACHE_DIR, "radcore")]
    user = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return [_PACKAGE / "__pycache__", *([user / "radcore"] if user.is_absolute() else [])]


def _source_digest() -> str | None:
    sources = sorted(_PACKAGE.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest() if sources else None


_SOURCES = _source_digest()


@functools.cache
def _toolchain() -> tuple[Any, ...]:
    versions = numba.__version__, llvmlite.__version__, np.__version__, sys.implementation.cache_tag
    return _SOURCES, versions, sys.abiflags if os.name == "posix" else "", numba.config.BOUNDSCHECK


class KernelCache(NullCache):
    """The cache of one kernel, in the form a Numba dispatcher calls."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = function.__name__

    def _paths(self, codegen: Any) -> list[Path]:
        if _SOURCES is None:  # installed without sources, so a stale entry could not be told apart
            return []
        key = hashlib.sha256(repr((_toolchain(), codegen.magic_tuple())).encode()).hexdigest()[:24]
        return [directory / f"{self._name}-{key}.kernel" for directory in directories()]

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for path in self._paths(target_context.codegen()):
            with contextlib.suppress(OSError):
                entry = path.read_bytes()
                if hashlib.sha256(entry[_DIGEST_SIZE:]).digest() == entry[:_DIGEST_SIZE]:
                    # Loading needs the runtime's symbols alone, not the slow import of every lowering.
                    rtsys.initialize(target_context)
                    return CompileResult._rebuild(target_context, *pickle.loads(entry[_DIGEST_SIZE:]))
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        payload = serialize.dumps(data._reduce())
        for path in self._paths(data.codegen):
            draft = path.with_suffix(f".{uuid.uuid4().hex}")
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                draft.write_bytes(hashlib.sha256(payload).digest() + payload)
                draft.replace(path)
                return
            except OSError:
                with contextlib.suppress(OSError):
                    draft.unlink()
