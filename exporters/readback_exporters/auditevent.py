"""Exports each verdict as an R4 AuditEvent. These name the patient and the resource, and hold no clinical content.

IHE's Basic Audit Log Patterns cover writes that succeeded, so only a write that is in the record claims its profile.
"""

import socket
import ssl
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from readback_exporters.sinks import HttpSink, Undelivered
from readback_rules import servers
from readback_rules.events import Entry, Judged, VerdictDetail
from readback_rules.fhir import bodies
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.values import iso

TYPES = (Judged.TYPE,)

_TERMS = "http://terminology.hl7.org/CodeSystem/"
_DICOM = "http://dicom.nema.org/resources/ontology/DCM"
_BALP = "https://profiles.ihe.net/ITI/BALP/StructureDefinition/IHE.BasicAudit."
_ACTIONS = {"create": ("C", "Create"), "update": ("U", "Update"), "patch": ("U", "Update"), "delete": ("D", "Delete")}
_PATIENT, _RESOURCE = ("1", "1"), ("2", "4")  # the codes of an entity's type and role
# 0 is success, 4 a minor failure and 8 a serious one. An `unverifiable` write has no outcome.
_OUTCOMES = {
    "confirmed": "0",
    "stored_despite_error": "0",
    "altered": "8",
    "not_stored": "8",
    "rejected": "4",
    "no_effect": "4",
}


class AuditEvents:
    def __init__(self, urls: Mapping[str, Sequence[str]]) -> None:
        """`urls` has each FHIR upstream's, by its name. One that is not there is named by a URN."""
        self._urls, self._host = urls, socket.gethostname()

    def as_ndjson(self, entries: Sequence[Entry]) -> bytes:
        return b"".join(bodies.dump(self.of(entry)) + b"\n" for entry in entries)

    def of(self, entry: Entry) -> Resource:
        event = entry.event
        assert isinstance(event, Judged)
        detail = event.detail or VerdictDetail()
        action, profile = _ACTIONS.get(event.action, ("E", ""))
        server = servers.of_detail(detail)
        upstream = self._urls.get(server, [f"urn:readback:upstream:{server}"])[0]
        entities = [self._entity(upstream, *_PATIENT, patient) for patient in servers.bare(detail.patients)]
        names_resource = detail.resource_id and event.resource_type != "other" and event.action != "operation"
        if names_resource:
            entities.append(self._entity(upstream, *_RESOURCE, f"{event.resource_type}/{detail.resource_id}"))
        facts = {"event": entry.id, "write": event.subject, "verdict": event.verdict, "revises": event.revises}
        about = [{"type": f"readback-{name}", "valueString": value} for name, value in facts.items() if value]
        entities.append({"type": _code(f"{_TERMS}audit-entity-type", "4"), "detail": about})

        audit = {
            "resourceType": "AuditEvent",
            "type": _code(f"{_TERMS}audit-event-type", "rest"),
            "subtype": [_code("http://hl7.org/fhir/restful-interaction", event.action)],
            "action": action,
            "period": {"end": iso(entry.time - event.seconds)},
            "recorded": iso(entry.time),
            "outcomeDesc": event.verdict,
            "agent": self._agents(event, upstream),
            "source": {
                "observer": {"display": f"Readback on {self._host}"},
                "type": [_code(f"{_TERMS}security-source-type", "4")],
            },
            "entity": entities,
        }
        if outcome := _OUTCOMES.get(event.verdict):
            audit["outcome"] = outcome
        if outcome == "0" and names_resource and len(detail.patients) < 2:
            audit["meta"] = {"profile": [f"{_BALP}{'Patient' if detail.patients else ''}{profile}"]}
        return audit

    def _agents(self, event: Judged, upstream: str) -> list[dict[str, Any]]:
        client, server = _code(_DICOM, "110153"), _code(_DICOM, "110152")  # source and destination
        if event.action == "delete":
            client, server = _code(_DICOM, "110150"), _code(f"{_TERMS}provenance-participant-type", "custodian")
        name = f"{event.agent or 'an AI agent'} {event.agent_version}".strip()
        return [
            {"type": {"coding": [client]}, "who": {"display": name}, "requestor": True,
             "network": {"address": self._host, "type": "1"}},  # a machine's name
            {"type": {"coding": [server]}, "who": {"display": upstream}, "requestor": False,
             "network": {"address": upstream, "type": "5"}},  # a URI
        ]  # fmt: skip

    def _entity(self, upstream: str, kind: str, role: str, key: str) -> dict[str, Any]:
        """The reference is absolute, since the resource is on another server than the AuditEvent."""
        return {
            "what": {"reference": f"{upstream}/{quote(key)}"},
            "type": _code(f"{_TERMS}audit-entity-type", kind),
            "role": _code(f"{_TERMS}object-role", role),
        }


class AuditServer(HttpSink):
    name, types, blobs = "audit_server", TYPES, ("detail",)

    def __init__(self, url: str, tls: ssl.SSLContext | bool, events: AuditEvents, token: Callable[[], str]) -> None:
        super().__init__(url, tls)
        self._events, self._token = events, token
        self._stored: set[str] = set()  # what the server took from a batch that partly failed, so as not to repeat it

    async def send(self, entries: Sequence[Entry]) -> None:
        pending = [entry for entry in entries if entry.id not in self._stored]
        requests = [
            {"resource": self._events.of(entry), "request": {"method": "POST", "url": "AuditEvent"}}
            for entry in pending
        ]
        headers = dict.fromkeys(("Content-Type", "Accept"), "application/fhir+json") | {"Prefer": "return=minimal"}
        if token := self._token():
            headers["Authorization"] = f"Bearer {token}"
        answer = await self.post(bodies.dump({"resourceType": "Bundle", "type": "batch", "entry": requests}), headers)
        answers = bodies.dicts(bodies.dig(bodies.load(answer), "entry"))
        if len(answers) != len(pending):
            raise Undelivered("the server did not answer each entry of the batch")
        statuses = (str(bodies.dig(answered, "response", "status")) for answered in answers)
        self._stored |= {entry.id for entry, status in zip(pending, statuses, strict=True) if status.startswith("2")}
        if refused := sum(entry.id not in self._stored for entry in pending):
            raise Undelivered(f"the server refused {refused} entries of a batch")
        self._stored.clear()


def _code(system: str, code: str) -> dict[str, str]:
    return {"system": system, "code": code}
