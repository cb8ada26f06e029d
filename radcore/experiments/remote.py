"""Blocks of a scan on any `concurrent.futures` executor.

An executor cannot address a worker, so a large distribution is sent on demand. A block names it by a token;
a worker that lacks it says so; and one block at a time then carries it. New workers catch up the same way.
"""

from __future__ import annotations

import collections
import concurrent.futures
import pickle
import uuid
import weakref
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from ..inputs.containers import Array
from .distributions import Distribution
from .measures import Design, run_block

_LARGE = 2**14  # bytes
_KEPT = 4  # distributions that a worker holds on to
_POLL = 0.1

_local: weakref.WeakValueDictionary[str, Distribution] = weakref.WeakValueDictionary()
_received: collections.deque[Distribution] = collections.deque(maxlen=_KEPT)


class Block(NamedTuple):
    distribution: int
    size: int  # the position of m among the sizes
    m: int
    trials: range


def _serve(design: Design, token: str, sent: Distribution | bytes | None, block: Block, attempt: int) -> Array | None:
    """Runs on the worker. `attempt` keeps an engine that remembers results from repeating a refusal."""
    distribution = sent if isinstance(sent, Distribution) else _local.get(token)
    if distribution is None and isinstance(sent, bytes):
        distribution = _local[token] = pickle.loads(sent)
        _received.append(distribution)
    return None if distribution is None else run_block(design, distribution, block.m, block.trials)


class _Delivery:
    """One distribution on its way to the workers."""

    def __init__(self, distribution: Distribution) -> None:
        self.distribution, self.token = distribution, uuid.uuid4().hex
        self.pickled: bytes | None = None
        self.under_way, self.arrivals = False, 0
        self.refused: list[Block] = []
        _local[self.token] = distribution  # for workers that are threads of this process


def run_remotely(
    executor: Any, design: Design, distributions: list[Distribution], blocks: Iterable[Block], window: int,
    record: Callable[[Block, Array], None],
) -> None:  # fmt: skip
    """Keep at most `window` blocks in flight, and `record` each result."""
    deliveries, fresh, attempts = [_Delivery(given) for given in distributions], iter(blocks), 0
    running: dict[Any, tuple[Block, bool, int]] = {}

    def submit(block: Block, carry: bool = False) -> None:
        nonlocal attempts
        delivery, attempts = deliveries[block.distribution], attempts + 1
        sent: Any = delivery.distribution if delivery.distribution._bytes < _LARGE else None
        if carry:
            sent = delivery.pickled = delivery.pickled or pickle.dumps(delivery.distribution)
            delivery.under_way = True
        running[executor.submit(_serve, design, delivery.token, sent, block, attempts)] = (
            block,
            carry,
            delivery.arrivals,
        )

    def settle(future: Any) -> None:
        (block, carried, arrivals), values = running.pop(future), future.result()
        delivery = deliveries[block.distribution]
        if values is not None:
            record(block, values)
        elif delivery.under_way:
            delivery.refused.append(block)
        else:  # a refusal from before the last arrival may be out of date
            submit(block, carry=arrivals == delivery.arrivals)
        if carried:
            delivery.under_way, delivery.arrivals = False, delivery.arrivals + 1
            while delivery.refused:
                submit(delivery.refused.pop())

    try:
        while True:
            held = sum(len(delivery.refused) for delivery in deliveries)
            while len(running) + held < window and (block := next(fresh, None)) is not None:
                submit(block)
            if not running:
                return
            for future in concurrent.futures.wait(running, _POLL, concurrent.futures.FIRST_COMPLETED).done:
                settle(future)
    finally:
        for future in running:
            future.cancel()
