"""An event loop whose clock jumps to the next timer."""

import asyncio
import selectors
from unittest import mock

START = 1_800_000_000.0


class _Selector(selectors.DefaultSelector):
    now = 0.0

    def monotonic(self):
        return self.now

    def time(self):
        return START + self.now

    def select(self, timeout=None):
        assert timeout is not None, "every task waits for another"
        self.now += timeout
        return []


def run(work):
    selector = _Selector()
    with (
        mock.patch("time.monotonic", selector.monotonic),
        mock.patch("time.time", selector.time),
        asyncio.Runner(loop_factory=lambda: asyncio.SelectorEventLoop(selector)) as runner,
    ):
        return runner.run(work)
