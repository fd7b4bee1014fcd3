"""Sends a request upstream, exactly once."""

import contextlib
import logging
from typing import Any

from readback_proxy.credentials.aws import unsign
from readback_proxy.credentials.own import NoCredential, OwnCredential
from readback_proxy.net.arrival import Arrival
from readback_proxy.net.delivery import Delivery
from readback_proxy.net.upstream import FAILURES, Upstream, failure_of

log = logging.getLogger("readback.relay")


class Forwarder:
    def __init__(self, upstream: Upstream, own: OwnCredential[Any] | None) -> None:
        self._upstream = upstream
        self._signer = own if own and own.signs_forwarded else None

    def take_over_signing(self, arrival: Arrival) -> None:
        """Have Readback sign a request. Call this only for the FHIR base, so that it signs nothing unrecorded."""
        if self._signer:
            unsign(arrival.headers)
            arrival.is_signed = True

    async def forward(self, arrival: Arrival, delivery: Delivery) -> None:
        if arrival.refusal:
            await delivery.fail(arrival.refusal)
            return
        method, target, headers, body = arrival.request.method, arrival.target, arrival.headers, arrival.body
        if arrival.is_signed and self._signer:
            with contextlib.suppress(NoCredential):  # It goes unsigned, and the server's refusal tells the agent.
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
