"""Builds the events for the requests and answers that cross the relay. They never hold a credential.

Only listed headers are kept. Links are left whole for the checks, and the ledger redacts them when it stores them.
"""

import contextlib
import gzip
from typing import Any

from readback_proxy.base.header_text import storable
from readback_proxy.base.offload import LARGE
from readback_proxy.credentials.callers import caller_of
from readback_proxy.credentials.credential import Credential
from readback_proxy.ledger.storage.chain import new_id
from readback_proxy.net import run_names
from readback_proxy.net.arrival import Arrival
from readback_proxy.net.delivery import Delivery
from readback_proxy.net.patients_in_url import patients_of
from readback_proxy.net.recorded_headers import ANSWER_HEADERS, REQUEST_HEADERS, kept_headers
from readback_rules.events import AnswerDetail, Answered, ReadDetail, ReadRelayed, RequestDetail, Requested
from readback_rules.fhir import bodies, formats, links, types, urls
from readback_rules.fhir.patient_refs import Identifier
from readback_rules.fhir.resources import entries_of, identifiers, patient_of, version_of
from readback_rules.fhir.values import version_in
from readback_rules.labels import Agents
from readback_rules.risks import inputs


def requested(arrival: Arrival, credential: Credential, upstream: str, server: str, agents: Agents) -> Requested:
    names = run_names.names_of(arrival.request.headers, arrival.prefix, agents)
    target = storable(arrival.target)
    if "?" in target and arrival.request.method == "POST":  # A POST's query is not a condition, so no check needs it.
        target = urls.redact(target, may_search=False)
    return Requested(
        subject=new_id(),
        method=arrival.request.method,
        credentialed=credential.is_needed,
        scoped=credential.is_scoped,
        agent=names.agent,
        agent_version=names.agent_version,
        detail=RequestDetail(
            upstream=upstream,
            server=server,
            proxy=arrival.links.home,
            target=target,
            headers=kept_headers(arrival.headers, REQUEST_HEADERS),
            run=names.run,
            task=names.task,
            caller=caller_of(credential),
            unlisted=names.unlisted,
        ),
        body=arrival.body or None,
    )


def cut_links(requested: Requested) -> None:
    """Redact the links in a compressed body, which the ledger cannot see into. Call this after parsing the writes."""
    headers = requested.detail.headers if requested.detail else {}
    if requested.body and (coding := headers.get("content-encoding")):
        with contextlib.suppress(bodies.Unreadable):
            plain = bodies.decompress(requested.body, coding)
            if (kept := links.redact(plain)) is not plain:
                requested.body, headers["content-encoding"] = gzip.compress(kept, 1, mtime=0), "gzip"


def kept_body(delivery: Delivery, credential: Credential) -> bytes | None:
    body = b"".join(delivery.kept)
    with contextlib.suppress(bodies.Unreadable):
        body = bodies.decompress(body, delivery.headers.get("Content-Encoding", ""))
    return credential.scrubbed(body, is_refusal=(delivery.status or 0) >= 400) or None


def answered(exchange: str, delivery: Delivery, credential: Credential, held: bool) -> Answered:
    return Answered(
        subject=exchange,
        status=delivery.status,
        handed=delivery.handed,
        failure=delivery.failure,
        held=held,
        detail=AnswerDetail(headers=kept_headers(delivery.headers, ANSWER_HEADERS)),
        body=kept_body(delivery, credential),
    )


def read(arrival: Arrival, route: list[str], query: str, status: int, agents: Agents) -> ReadRelayed:
    """Return the event that summarises a read."""
    patients, route = patients_of(route, query)
    run = run_names.run_of(arrival.request.headers, arrival.prefix)
    task = run and run_names.task_of(arrival.request.headers, arrival.prefix)
    detail = ReadDetail(patients=patients, run=run, task=task) if patients or run else None
    read = ReadRelayed(subject=new_id(), resource_type=types.label("".join(route[:1])), status=status, detail=detail)
    read.data = inputs.asked_for(read.resource_type, query) if run else ()
    if detail and task:  # This ties a run to its agent even if the run writes nothing.
        names = run_names.names_of(arrival.request.headers, arrival.prefix, agents)
        read.agent, read.agent_version, detail.unlisted = names.agent, names.agent_version, names.unlisted
    return read


def version_served(delivery: Delivery) -> str | None:
    """Return the version of the resource that a read by id has given the agent."""
    return version_in(delivery.headers.get("ETag")) or version_of(_content_if_it_holds(b"versionId", delivery))


def _content_if_it_holds(word: bytes, delivery: Delivery) -> Any:
    try:
        body = bodies.decompress(b"".join(delivery.kept), delivery.headers.get("Content-Encoding", ""), LARGE)
        return formats.parse(body) if len(body) < LARGE and word in body else None
    except bodies.Unreadable:
        return None


def note_numbers(read: ReadRelayed, delivery: Delivery) -> None:
    """If a read showed one patient, note their identifiers. Erasure needs them for orders that name no patient id."""
    content = _content_if_it_holds(b"identifier", delivery)
    shown = [one for whole in bodies.dicts(content) for one in (whole, *entries_of(whole))]
    people = [one for one in shown if one.get("resourceType") == "Patient"]
    if len(people) == 1 and (patient := patient_of(people[0])):
        read.detail = read.detail or ReadDetail()
        read.detail.numbers = {patient: tuple(Identifier(*one).sealed(patient) for one in identifiers(people[0]))}
