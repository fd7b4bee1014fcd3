"""An event loop whose clock jumps to the next timer. What would run on a thread runs at once, and takes no time."""

import asyncio
import selectors
from unittest import mock

START = 1_767_571_200.0  # a Monday's midnight, in the past, so that a command finds all that was simulated old


class _Selector(selectors.DefaultSelector):
    now = 0.0

    def monotonic(self, *_):
        return self.now

    def time(self):
        return START + self.now

    def select(self, timeout=None):
        if ready := super().select(0):
            return ready
        assert timeout is not None, "every task waits for another"
        self.now += timeout
        return []


class _Loop(asyncio.SelectorEventLoop):
    def run_in_executor(self, executor, func, *args):
        done = self.create_future()
        try:
            self.call_soon(lambda result: done.cancelled() or done.set_result(result), func(*args))
        except Exception as error:
            done.set_exception(error)
        return done


def run(work):
    selector = _Selector()
    with (
        mock.patch("time.monotonic", selector.monotonic),
        mock.patch("time.clock_gettime", selector.monotonic),
        mock.patch("time.time", selector.time),
        asyncio.Runner(loop_factory=lambda: _Loop(selector)) as runner,
    ):
        return runner.run(work)
