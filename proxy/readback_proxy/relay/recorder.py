"""Records the requests that cross the proxy, in observe and enforce mode.

A write is recorded durably, goes upstream once, and is seen through even if the agent hangs up. An error in checking
never fails a request, and in observe mode neither does an error in recording.
"""

import logging
import time
from collections.abc import Iterable, Mapping
from functools import partial

from readback_proxy.base.offload import LARGE, offload, size_of
from readback_proxy.checks.checker import Checker
from readback_proxy.checks.exchange import Exchange
from readback_proxy.config.runtime import RuntimeConfig
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.storage.writer import Ledger
from readback_proxy.net import run_names
from readback_proxy.net.arrival import Arrival
from readback_proxy.net.delivery import Delivery, is_listening
from readback_proxy.net.upstream_connection import MAX_LINE_LENGTH
from readback_proxy.relay import relay_events
from readback_proxy.relay.enforce import withholding
from readback_proxy.relay.enforce.attempts import GuardedRequest
from readback_proxy.relay.enforce.guard import Guard
from readback_proxy.relay.enforce.hold import HeldDelivery
from readback_proxy.relay.forwarding import Forwarder
from readback_proxy.replay.mirror import MAX_READ_BYTES, Mirror
from readback_proxy.runs.intake import Intake
from readback_rules.events import Answered, Mode, Requested
from readback_rules.fhir.answers import Answer, read_answers
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import retries, schedule
from readback_rules.verdicts.case import Judgement

log = logging.getLogger("readback.relay")


class Recorder:
    def __init__(
        self,
        config: RuntimeConfig,
        forwarder: Forwarder,
        ledger: Ledger,
        checker: Checker,
        guard: Guard,
        intake: Intake,
        mirror: Mirror | None,
    ) -> None:
        self._config, self._forwarder, self._ledger = config, forwarder, ledger
        self._checker, self._guard, self._intake, self._mirror = checker, guard, intake, mirror
        self._server = config.settings.server
        self._mirrors_reads = mirror is not None and config.settings.shadow_reads
        self._timeout, self._keep = config.settings.upstream_timeout, config.settings.max_body_mib * 2**20

    def bytes_to_keep_of_read(self, route: list[str]) -> int:
        if self._mirrors_reads or self._config.needs.keeps_reads:
            return MAX_READ_BYTES
        return LARGE if route[:1] == ["Patient"] or len(route) == 2 else 0

    def read(self, arrival: Arrival, route: list[str], query: str, delivery: Delivery, began: float) -> None:
        """Record a read that has been relayed, and pass it on to the runs and the mirror."""
        status = delivery.status or 0
        if route[-1:] == ["_search"]:
            query = f"{arrival.body[:MAX_LINE_LENGTH].decode('latin-1')}&{query}"
        read = relay_events.read(arrival, route, query, status, self._config.agents)
        if self._config.needs.keeps_reads and status == 200 and self._config.needs.keeps(read.resource_type):
            read.body = relay_events.kept_body(delivery, Credential.of_caller(arrival.headers, arrival.target))
        if read.resource_type == "Patient" and status == 200:
            relay_events.note_numbers(read, delivery)
        self._ledger.append(read)
        patients = read.detail.patients if read.detail else ()
        # In a fleet, the agent may since have read a newer version through another sidecar.
        if status == 200 and not self._config.settings.redis:
            version = relay_events.version_served(delivery) if len(route) == 2 else None
            self._checker.served.note_read(read.detail.run if read.detail else None, route, version, time.monotonic())
        if status in (200, 304) and route[:1] not in (["metadata"], [".well-known"]):  # Those two are open to anyone.
            resources = (*patients, "/".join(route[:2])) if len(route) > 1 else patients
            self._note_caller(arrival, Credential.of_caller(arrival.headers, arrival.target), resources)
        if read.detail and status not in (401, 403):
            self._intake.on_fhir_read(self._server, read.detail.run, patients, arrival.headers, arrival.target)
        if self._mirror and self._mirrors_reads and (arrival.request.method == "GET" or route[-1:] == ["_search"]):
            self._mirror.read(route, query, delivery, began, patients, self._names(arrival))

    async def write(self, arrival: Arrival, mode: Mode) -> Delivery | None:
        """Record and forward a write. If the request turns out to hold none, do nothing and return None."""
        credential = Credential.of_caller(arrival.headers, arrival.target, arrival.request.method != "POST")
        requested = relay_events.requested(
            arrival, credential, self._checker.base.url, self._server, self._config.agents
        )
        size = size_of(arrival.body, arrival.headers.get("Content-Encoding", ""))
        intent = await offload(size, lambda: self._checker.intent_of(requested))
        if not intent.writes:
            return None
        await offload(size, lambda: relay_events.cut_links(requested))
        await self._ledger.room()
        await self._ledger.prepare_body(requested.body)
        if mode == "enforce":
            return await self._enforce(arrival, requested, intent, credential)
        delivery = Delivery(arrival.request, arrival.links, self._timeout, self._keep)
        await self._send(arrival, self._checker.open(requested, intent, credential, mode), delivery, {})
        return delivery

    async def _enforce(
        self, arrival: Arrival, requested: Requested, intent: Intent, credential: Credential
    ) -> Delivery:
        arrived = time.monotonic()
        if not self._ledger.healthy:
            arrival.refusal = arrival.refusal or "unrecorded"
        guarded = await offload(intent.size, lambda: GuardedRequest.of(requested, intent, credential, time.time()))
        if arrival.refusal:
            guarded.keys, guarded.attempts = {}, {}
        requested.guarded = bool(guarded.keys)
        screening = await self._guard.screen(guarded, lambda: is_listening(arrival.request))
        for_retries = withholding.withhold(arrival, screening)

        repeats = {index: assessment.original.write for index, assessment in screening.withheld.items()}
        follows = {index: attempt.follows for index, attempt in guarded.attempts.items()}
        exchange = self._checker.open(requested, intent, credential, "enforce", repeats, follows)
        checks = exchange.checks  # The exchange lets go of them when the last one ends.
        delivery = HeldDelivery(arrival.request, arrival.links, self._timeout, self._keep)
        known = {i: retries.judgement_of(one.original, one.record, one.read) for i, one in screening.withheld.items()}
        try:
            self._guard.sending(screening, exchange)
            await self._send(arrival, exchange, delivery, known)
            await self._guard.answered(screening, checks)
            await delivery.hold(exchange, schedule.hold_after(time.monotonic() - arrived, self._config.hold))
            if requested.guarded and is_listening(arrival.request):
                await self._guard.before_handing_over(screening, exchange)
            await delivery.hand_over(exchange, for_retries, partial(self._guard.may_deny, screening, checks))
        finally:
            self._ledger.append(delivery.end(exchange))
            self._guard.end(screening, checks, delivery.successes)
        return delivery

    async def _send(
        self, arrival: Arrival, exchange: Exchange, delivery: Delivery, known: Mapping[int, Judgement]
    ) -> None:
        if self._mirror:
            self._mirror.sending(exchange)
        self._intake.before_fhir_write(exchange)
        parsed = None
        try:
            is_durable = await self._checker.prepare(exchange, will_be_sent=arrival.refusal is None)
            if exchange.hold and not is_durable:
                arrival.refusal = arrival.refusal or "unrecorded"
            await self._forwarder.forward(arrival, delivery)
            if (size := sum(map(len, delivery.kept))) >= LARGE or "Content-Encoding" in delivery.headers:
                parsed = await offload(max(size, LARGE), lambda: _parse_answer(arrival, exchange, delivery))
                await self._ledger.prepare_body(parsed[0].body)
        finally:  # This also runs when a shutdown that ran out of time cancels the request.
            answered, answers = parsed or _parse_answer(arrival, exchange, delivery)
            self._checker.answered(exchange, answered, answers, known)
            try:
                if self._mirror:
                    self._mirror.wrote(exchange, self._names(arrival))
                self._intake.on_fhir_write(exchange, arrival)
                if accepted := [check for check in exchange.checks if check.case.answer.accepted]:
                    resources = {check.case.patient or check.case.key or "" for check in accepted} - {""}
                    self._note_caller(arrival, exchange.credentials[0], resources)
            except Exception:
                log.exception("a write could not be taken into its run", extra={"exchange": exchange.id})

    def _note_caller(self, arrival: Arrival, credential: Credential, resources: Iterable[str]) -> None:
        if credential.is_needed:
            names = self._names(arrival)
            self._checker.callers.note((names.unlisted or names.who)[0], names.run, resources, credential)

    def _names(self, arrival: Arrival) -> run_names.RunNames:
        return run_names.names_of(arrival.request.headers, arrival.prefix, self._config.agents)


def _parse_answer(arrival: Arrival, exchange: Exchange, delivery: Delivery) -> tuple[Answered, list[Answer] | None]:
    """Return the answer's event, and what it says of each write, or None for that if it cannot be understood."""
    if delivery.status is None:
        delivery.failure = delivery.failure or "dropped"
    credential = exchange.credential
    assert credential is not None
    if arrival.secrets:
        credential = credential._replace(secrets=credential.secrets + arrival.secrets)
    answered = relay_events.answered(exchange.id, delivery, credential, held=exchange.hold is not None)
    try:
        return answered, read_answers(exchange.intent, answered)
    except Exception:
        log.exception("an answer could not be understood", extra={"exchange": exchange.id})
        return answered, None
