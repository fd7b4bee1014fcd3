"""Findings as signed posts, in the form of the Standard Webhooks specification. They hold no patient data."""

import base64
import hmac
import logging
import ssl
import time
from collections.abc import Callable, Sequence

import msgspec

from readback_exporters.sinks import HttpSink, Undelivered
from readback_rules.events import Cleared, Entry, Event, Raised, Reviewed
from readback_rules.fhir.bodies import dump
from readback_rules.fhir.values import iso

_log = logging.getLogger("readback.exporters")


class Webhook(HttpSink):
    name, types, batch = "webhook", (Raised.TYPE, Cleared.TYPE, Reviewed.TYPE), 1
    pages = True

    def __init__(self, url: str, tls: ssl.SSLContext | bool, key: Callable[[], bytes], console: str) -> None:
        super().__init__(url, tls)
        self._key, self._console = key, console

    async def send(self, entries: Sequence[Entry]) -> None:
        for entry in entries:
            event, now = entry.event, str(int(time.time()))
            fields = msgspec.structs.asdict(event).items()
            # The fields that all events share are left out, since they include the patient data.
            data = {"finding": event.subject} | {k: v for k, v in fields if k not in Event.__struct_fields__}
            if isinstance(event, Raised) and event.is_of_order:
                data["order"] = event.write
            if self._console:
                data["url"] = f"{self._console}/findings/{event.subject}"
            body = dump({"type": f"finding.{event.TYPE}", "timestamp": iso(entry.time), "data": data})
            signature = hmac.digest(self._key(), f"{entry.id}.{now}.".encode() + body, "sha256")
            headers = {
                "Content-Type": "application/json",
                "webhook-id": entry.id,
                "webhook-timestamp": now,
                "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
            }
            try:
                await self.post(body, headers)
            except Undelivered as refusal:
                # A receiver may reject updates to a finding. Retrying those would hold up the next page.
                if isinstance(event, Raised) or refusal.status not in (400, 422):
                    raise
                _log.warning("the webhook's receiver refused an update, which is left out", extra={"event": entry.id})
