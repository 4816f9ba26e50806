"""Sharing out work that releases the interpreter's lock, as the networks and OpenCV do."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 2

Item = TypeVar("Item")
Result = TypeVar("Result")

_helpers = ThreadPoolExecutor(max(CORES - 1, 1), thread_name_prefix="helper")


def map_on_cores(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`. Spare cores start from the last item, and the caller does what they have not begun."""
    offered = {n: _helpers.submit(work, items[n]) for n in range(len(items) - 1, 0, -1) if CORES > 1}
    for number, item in enumerate(items):
        future = offered.get(number)
        yield future.result() if future and not future.cancel() else work(item)
