"""Python threads around kernels that release the GIL. No thread outlives its call, unless interrupted."""

import threading
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

T = TypeVar("T")

LONG = 2**22  # values; sorting fewer takes well under a second
_POLL = 0.1  # seconds; on some platforms an untimed wait ignores Ctrl-C


def interruptibly(size: int, work: Callable[..., T], *args: Any) -> T:
    """`work(*args)`, on `size` values. Long work runs in a thread, so that Ctrl-C need not wait for it."""
    if size < LONG or threading.current_thread() is not threading.main_thread():
        return work(*args)
    results: list[T] = []
    _in_threads(lambda _: results.append(work(*args)), [None], 1)
    return results[0]


def for_each(work: Callable[[T], Any], tasks: Iterable[T], workers: int, size: int = 0) -> None:
    """Call `work` on each task of `size` values. After an error or Ctrl-C no further task starts."""
    if workers > 1 or size >= LONG:
        _in_threads(work, tasks, workers)
    else:
        for task in tasks:
            work(task)


def _in_threads(work: Callable[[T], Any], tasks: Iterable[T], workers: int) -> None:
    pending, lock, stop = iter(tasks), threading.Lock(), threading.Event()
    errors: list[BaseException] = []

    def serve() -> None:
        try:
            while not stop.is_set():
                with lock:
                    task = next(pending, stop)
                if task is stop:
                    return
                work(task)  # type: ignore[arg-type]
        except BaseException as error:
            errors.append(error)
            stop.set()

    # Daemons, unlike a pool's threads, do not hold up the exit that follows Ctrl-C.
    threads = [threading.Thread(target=serve, name="radcore", daemon=True) for _ in range(workers)]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(_POLL)
    finally:
        stop.set()
    if errors:
        raise errors[0]
