"""This sidecar's originals whose caller had no success. Once a retry brings that success, it is recorded for them."""

import itertools
import time
from typing import NamedTuple

from readback_proxy.base.background import BackgroundTasks
from readback_proxy.checks.exchange import Check
from readback_proxy.checks.rechecker import Rechecker
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.relay.enforce.attempts import Attempts
from readback_rules.events import Heard, exchange_of
from readback_rules.verdicts.recent import WINDOW
from readback_rules.verdicts.retries import Attempt

_MAX_POLLED = 200


class _Original(NamedTuple):
    key: str
    began: float
    open_check: Check | None


class Unacknowledged:
    def __init__(self, ledger: Ledger, rechecker: Rechecker, attempts: Attempts, tasks: BackgroundTasks) -> None:
        self._ledger, self._rechecker, self._attempts, self._tasks = ledger, rechecker, attempts, tasks
        self._originals: dict[str, _Original] = {}  # by write

    def add(self, key: str, attempt: Attempt, check: Check) -> None:
        if attempt.may_be_stored and not check.case.answer.heard:
            self._originals[attempt.write] = _Original(key, attempt.began, check)

    def check_ended(self, key: str, attempt: Attempt) -> None:
        """Let go of the check, so that its request can be freed."""
        if attempt.write in self._originals:
            self._originals[attempt.write] = _Original(key, attempt.began, None)

    async def poll(self) -> None:
        """Take the next originals in turn: forget the expired ones, and see whether a fleet has answered the rest."""
        for write in list(itertools.islice(self._originals, _MAX_POLLED)):
            original = self._originals.pop(write)
            if original.began > time.time() - WINDOW:
                self._originals[write] = original  # It is now last, so that the others get their turn.
        if self._attempts.is_shared and self._originals:
            latest = itertools.islice(reversed(self._originals.values()), _MAX_POLLED)
            await self.notice_retries({original.key for original in latest})

    async def notice_retries(self, keys: set[str]) -> None:
        """Record each original with one of these keys for which a withheld retry was handed a success."""
        for attempts in (await self._attempts.of(keys)).values():
            for retry in attempts.values():
                if retry.state in ("acknowledged", "partly") and retry.repeats and retry.repeats in self._originals:
                    check = self._originals.pop(retry.repeats).open_check
                    heard = Heard(subject=retry.repeats, through=exchange_of(retry.write), is_job=retry.has_its_job)
                    self._ledger.append(heard)
                    if check:
                        check.exchange.hear(check, heard)
                    self._tasks.start(self._recheck(retry.repeats, check))

    async def _recheck(self, write: str, check: Check | None) -> None:
        if check:
            await check.is_concluded.wait()
        self._rechecker.recheck_soon(write)
