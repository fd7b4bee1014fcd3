"""Does work on a large body off the event loop, so that other requests go on meanwhile.

A thread is enough, since the limits in `bodies.py` keep each step that holds the interpreter's lock short. There is
only one thread for large bodies and one for huge ones, which bounds the memory that decompressing takes.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from readback_rules.fhir import bodies

LARGE, HUGE = 2**16, 2**20

T = TypeVar("T")

_for_large, _for_huge = ThreadPoolExecutor(1, "large"), ThreadPoolExecutor(1, "huge")


async def offload(size: int, work: Callable[[], T]) -> T:
    if size < LARGE:
        return work()
    return await asyncio.get_running_loop().run_in_executor(_for_large if size < HUGE else _for_huge, work)


def size_of(body: bytes, content_encoding: str) -> int:
    """Return a body's decompressed size, up to `HUGE`, which is all that `offload` needs to know."""
    try:
        return len(bodies.decompress(body, content_encoding, HUGE)) if len(body) < HUGE else HUGE
    except bodies.Unreadable:
        return HUGE
