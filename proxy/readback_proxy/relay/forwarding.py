"""A request as it has arrived, and its one trip upstream."""

import contextlib
import logging
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from multidict import CIMultiDict

from readback_proxy.credentials.aws import unsign
from readback_proxy.credentials.own import NoCredential, Own
from readback_proxy.relay.delivery import Delivery
from readback_proxy.relay.links import Links
from readback_proxy.relay.upstream import FAILURES, Upstream, failure_of
from readback_rules.events import Failure

log = logging.getLogger("readback.relay")


@dataclass(slots=True)
class Arrival:
    request: web.BaseRequest
    prefix: str  # Readback's own, such as `/_run/7`
    target: str
    headers: CIMultiDict[str]
    body: bytes
    refusal: Failure | None  # why it must not be sent
    links: Links
    is_signed: bool = False  # Readback signs it, in the agent's stead
    secrets: tuple[str, ...] = ()  # of that signature


class Forwarder:
    def __init__(self, upstream: Upstream, own: Own[Any] | None) -> None:
        self._upstream = upstream
        self._signer = own if own and own.signs_forwarded else None

    def take_over_signing(self, arrival: Arrival) -> None:
        """For a request to the base. Readback's keys sign nothing that it would not record."""
        if self._signer:
            unsign(arrival.headers)
            arrival.is_signed = True

    async def forward(self, arrival: Arrival, delivery: Delivery) -> None:
        if arrival.refusal:
            await delivery.fail(arrival.refusal)
            return
        method, target, headers, body = arrival.request.method, arrival.target, arrival.headers, arrival.body
        if arrival.is_signed and self._signer:
            with contextlib.suppress(NoCredential):  # then the server's refusal tells the agent
                signature = await self._signer.headers(method, target, body)
                headers.update(signature)
                arrival.secrets = tuple(value for name, value in signature.items() if name.endswith("Token"))
        try:
            answer = await self._upstream.send(method, target, headers, body)
        except FAILURES as error:
            log.warning(
                "the upstream failed",
                extra={"failure": failure_of(error), "error": type(error.__cause__ or error).__name__},
            )
            await delivery.fail(failure_of(error))
        else:
            await delivery.relay(answer)
