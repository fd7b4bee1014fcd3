"""BackgroundTasks counts its tasks, logs their failures, and cancels them."""

import asyncio
from unittest.mock import Mock

from readback_proxy.base.background import BackgroundTasks


async def test_a_task_is_pending_until_it_ends_and_only_a_failure_is_logged():
    async def fail():
        raise error

    log, error = Mock(), ValueError()
    tasks = BackgroundTasks(log, "it failed")
    started = [tasks.start(asyncio.sleep(0)), tasks.start(fail()), tasks.start(asyncio.sleep(0), is_pending=False)]
    assert tasks.pending == 2
    await asyncio.wait(started)
    assert tasks.pending == 0
    log.error.assert_called_once_with("it failed", exc_info=error)


async def test_cancel_waits_for_every_task_and_logs_nothing():
    log = Mock()
    tasks = BackgroundTasks(log, "it failed")
    started = [tasks.start(asyncio.Event().wait(), is_pending=is_pending) for is_pending in (True, False)]
    await tasks.cancel()
    assert ([task.cancelled() for task in started], tasks.pending, log.mock_calls) == ([True, True], 0, [])
