"""Runs a generator on its own thread, a bounded distance ahead of its consumer."""

from collections import deque
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")


def read_ahead(source: Generator[Item, None, None], depth: int) -> Generator[Item, None, None]:
    """The items of `source`, which yields no None. Its errors surface here; closing this closes it."""
    worker = ThreadPoolExecutor(1, thread_name_prefix="decode")
    try:
        pending = deque(worker.submit(next, source, None) for _ in range(depth))
        while (item := pending.popleft().result()) is not None:
            pending.append(worker.submit(next, source, None))
            yield item
    finally:
        worker.shutdown(cancel_futures=True)
        source.close()
