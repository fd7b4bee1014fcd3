"""As much of a sidecar as it takes to give a write its verdict."""

import asyncio
import time
from email.utils import formatdate

from multidict import CIMultiDict

from readback_proxy.checks.concurrent_writes import ConcurrentWrites
from readback_proxy.checks.exchange import Exchange
from readback_proxy.checks.executor import Executor
from readback_proxy.credentials.credential import Credential
from readback_rules import events
from readback_rules.fhir.answers import read_answers
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.writes import read_intent
from readback_rules.verdicts import concurrent_writes, prior_state, rechecks, schedule
from readback_rules.verdicts.case import Reply
from readback_rules.verdicts.check import read_back
from readback_rules.verdicts.recent import RecentWrites
from support.looks import BASE
from support.simulation.server import TYPE

SETTLE = 2.0
METHODS = {"create": "POST", "update": "PUT", "patch": "PATCH", "delete": "DELETE"}


class Sidecar:
    def __init__(self, server, rng):
        self.server, self.rng, self.recent = server, rng, RecentWrites()
        self.checks, self.reads = {}, 0  # each attempt's task, whose result is its judgements
        self._concurrent = ConcurrentWrites(self.recent)

    async def send(self, attempt):
        """Return the id that the answer gives, if any."""
        method, route = METHODS[attempt.action], [TYPE, attempt.id] if attempt.id else [TYPE]
        intent = read_intent(method, route, "", {}, dump(attempt.body), BASE)
        detail = events.RequestDetail(upstream=BASE.url, proxy="", target="", headers={})
        name = f"w{self.rng.getrandbits(40)}"
        requested = events.Requested(subject=name, method=method, credentialed=False, detail=detail)
        exchange = Exchange(requested, intent, BASE, Credential.of_caller(CIMultiDict()), time.time(), SETTLE)
        [check], executor = exchange.checks, Executor(_Reads(self, attempt), self._concurrent, None)
        self._concurrent.sent(exchange)
        if attempt.action != "create" and attempt.circumstance != "no prior state":
            check.case.prior_state = await executor.run(check, prior_state.read_earlier(check.case), urgent=True)

        await self.travel()
        attempt.status, named = self.server.write(attempt)
        await self.travel()
        answered = _answered(name, attempt.status, None if attempt.circumstance == "no id" else named)
        exchange.end(answered, answers=read_answers(intent, answered))
        self._concurrent.answered(exchange)
        self.checks[attempt] = asyncio.create_task(self._judge(check, executor))
        return check.case.resource_id

    async def travel(self):
        await asyncio.sleep(self.rng.choice((0.001, 0.003, 0.01, 0.04)))

    async def _judge(self, check, executor):
        case, ended, rounds, pause = check.case, check.exchange.ended, 0, 0
        while pause is not None:
            await asyncio.sleep(pause)
            judgement = await executor.run(check, read_back(case, time.monotonic() - ended >= SETTLE))
            pause = schedule.next_pause(judgement, rounds := rounds + 1, time.monotonic() - ended, SETTLE)
        check.judgement = judgement
        concurrent_writes.release_what_was_not_found(case, judgement.verdict, check.id, self.recent)
        self._concurrent.judged(check)
        if rechecks.is_unconfirmed_refusal(case, judgement):
            await asyncio.sleep(SETTLE + 0.5)
            fresh = await executor.run(check, read_back(case, True))
            last = [task for one, task in self.checks.items() if one.id and one.id == case.resource_id][-1:]
            return rechecks.revision(case, judgement, fresh, last not in ([], [asyncio.current_task()])) or judgement
        return judgement


class _Reads:
    def __init__(self, sidecar, attempt):
        self._sidecar, self._has_history = sidecar, attempt.circumstance != "no history"

    def inform(self, case, credential):
        has_history = self._sidecar.server.traits.has_history
        case.profile = events.Profile(has_vread=has_history, has_history=has_history, has_last_updated=True)

    def learn(self, case, credential):
        case.lessons.clear()

    async def get(self, target, credential, since, urgent=False):
        began, server = time.monotonic() - since, self._sidecar.server
        self._sidecar.reads += 1
        await self._sidecar.travel()
        status, content = server.read(target, self._has_history)
        headers = {"date": formatdate(time.time() + server.traits.skew, usegmt=True)}
        return Reply(status=status, headers=headers, body=dump(content), began=began, ended=time.monotonic() - since)


def _answered(name, status, named):
    headers = {}
    if named:
        version = named.get("meta", {}).get("versionId")
        headers["location"] = f"{TYPE}/{named['id']}" + (f"/_history/{version}" if version else "")
    failure = None if status else "dropped"
    detail = events.AnswerDetail(headers=headers)
    return events.Answered(subject=name, status=status, handed=status or 502, failure=failure, detail=detail)
