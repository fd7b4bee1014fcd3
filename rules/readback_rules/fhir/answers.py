"""Works out what the server's response says about each write in the request."""

import contextlib
from typing import Any

from msgspec import Struct, structs

from readback_rules.events import Answered, Failure, Finished, Heard, Told
from readback_rules.fhir import bodies, formats, nesting
from readback_rules.fhir.addresses import Address, parse_address
from readback_rules.fhir.bodies import Resource, Unreadable, text
from readback_rules.fhir.entry_order import address_in, in_request_order
from readback_rules.fhir.nesting import Entry
from readback_rules.fhir.resources import version_of
from readback_rules.fhir.writes import Intent, Write

_OF_A_STUB = {"resourceType", "id", "meta"}
_TIMEOUT_STATUSES = (408, 499)  # a gateway stopped waiting, but the server may still have stored the write


class Answer(Struct, kw_only=True):
    told: Told  # the answer that the agent got
    status: int | None = None  # the server's status for this write
    failure: Failure | None = None
    hung_up: bool = False
    was_denied: bool = False  # enforce mode told the agent that it was not stored
    resource_id: str | None = None
    version: str | None = None
    base: str = ""  # the base URL in the server's Location header
    date: str = ""  # the server's Date header
    job: str | None = None  # the URL to poll for the result of an asynchronous write
    why_no_result: str = ""  # why that job's result could not be read
    is_of_job: bool = False  # `status` is that job's result
    heard: Heard | None = None  # set if a retry gave the agent the success that it had missed

    @property
    def accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def refused(self) -> bool:
        return self.status is not None and 400 <= self.status < 500 and self.status not in _TIMEOUT_STATUSES

    @property
    def is_complete(self) -> bool:
        """Whether the server itself answered. After a gateway's error, the server may still be working."""
        return self.status is not None and self.status not in (*_TIMEOUT_STATUSES, 502, 504)

    @property
    def is_asynchronous(self) -> bool:
        return self.status == 202 or bool(self.job)

    @property
    def never_left(self) -> bool:
        return self.failure in ("too_large", "incomplete", "unrecorded", "withheld", "unreachable")


def read_answers(intent: Intent, answered: Answered | None, finished: Finished | None = None) -> list[Answer]:
    """Return one answer for each write. `answered` is None if the response was lost in a crash."""
    if answered is None:
        return [Answer(told="unknown") for _ in intent.writes]
    answers = _read(intent, final_response(answered, finished))
    job = None if finished else _job_url(intent, answered)
    for answer in answers:
        answer.job, answer.is_of_job = job, finished is not None
        # The agent did not ask for a job, so it takes the 202 for a success.
        if finished and not intent.expects_a_job and answered.handed == 202:
            answer.told = "success"
    return answers


def final_response(answered: Answered, finished: Finished | None) -> Answered:
    """Return the response, or the result of its asynchronous job if that has finished."""
    if finished is None:
        return answered
    return structs.replace(answered, status=finished.status, detail=finished.detail, body=finished.body)


def _job_url(intent: Intent, answered: Answered) -> str | None:
    if answered.status != 202 or answered.detail is None:
        return None
    url = answered.detail.headers.get("content-location") or answered.detail.headers.get("location")
    address = parse_address(url or "")
    return None if address and address.resource_type == intent.writes[0].resource_type else url


def _read(intent: Intent, answered: Answered) -> list[Answer]:
    headers = answered.detail.headers if answered.detail else {}
    if not intent.bundle:
        answer = _from_status(answered, answered.status)
        if answer.accepted:
            write, urls = intent.writes[0], (headers.get("location"), headers.get("content-location"))
            _take_address(answer, write, urls, headers.get("etag"), None)
            if not (answer.resource_id and answer.version):
                _take_address(answer, write, urls, headers.get("etag"), content_of(answered))
        return [answer]
    if not _from_status(answered, answered.status).accepted:
        return [_from_status(answered, answered.status) for _ in intent.writes]
    return _from_entries(intent, answered, content_of(answered))


def returned_resources(answered: Answered) -> dict[str, Resource]:
    """Return the resources in a Bundle's response, by their keys. They show whose an entry is, not what is stored."""
    entries = nesting.all_entries_in(content_of(answered))
    named = ((address_in(entry), entry.get("resource")) for entry in entries)
    return {
        address.key: resource
        for address, resource in named
        if address
        and isinstance(resource, dict)
        and resource.get("resourceType") == address.resource_type
        and resource.keys() - _OF_A_STUB
    }


def content_of(answered: Answered) -> Any:
    headers = answered.detail.headers if answered.detail else {}
    with contextlib.suppress(Unreadable):
        return formats.parse(answered.body or b"", headers.get("content-type", ""))
    return None


def _from_status(answered: Answered, status: int | None) -> Answer:
    told: Told = "nothing"
    if answered.handed is not None:
        told = "success" if 200 <= answered.handed < 300 and 200 <= (status or 0) < 300 else "error"
    hung_up = answered.handed is None and answered.failure is None
    date = answered.detail.headers.get("date", "") if answered.detail else ""
    return Answer(told=told, status=status, failure=answered.failure, hung_up=hung_up, date=date)


def _from_entries(intent: Intent, answered: Answered, content: Any) -> list[Answer]:
    assert intent.nest is not None
    if listed := nesting.flat_answer(intent.nest, content, intent.withheld):
        own = in_request_order(intent, listed)
        return [
            _from_entry(write, answered, own[write.entry or 0], listed[write.entry or 0]) for write in intent.writes
        ]

    # The entries cannot be paired with the writes, so the writes count as accepted only if no entry failed.
    has_failure = any(map(nesting.is_error, nesting.all_entries_in(content)))
    opaque = content is None and bool(answered.body) and not bodies.is_web_page(answered.body or b"")
    if has_failure or (opaque and intent.bundle == "batch"):
        return [_in_doubt(answered, None) for _ in intent.writes]
    return [_from_status(answered, answered.status) for _ in intent.writes]


def _in_doubt(answered: Answered, status: int | None) -> Answer:
    """Return the answer to a write that the agent may take for a success or for a failure."""
    answer = _from_status(answered, status)
    if answered.handed is not None and answered.handed < 300:
        answer.told = "unknown"
    return answer


def _from_entry(write: Write, answered: Answered, entry: Entry | None, in_its_place: Entry) -> Answer:
    # An agent that trusts the order of the entries reads the one in the write's place, and not the write's own.
    if entry is None or (nesting.is_error(entry) and not nesting.is_error(in_its_place)):
        return _in_doubt(answered, nesting.status_of(entry))
    answer = _from_status(answered, nesting.status_of(entry) or answered.status)
    if answer.accepted:
        urls = (text(entry, "response", "location"), None if entry.get("resource") else text(entry, "fullUrl"))
        _take_address(answer, write, urls, text(entry, "response", "etag"), entry.get("resource"))
    return answer


def _take_address(answer: Answer, write: Write, urls: tuple[str | None, ...], etag: str | None, returned: Any) -> None:
    """Take the id and version from wherever the server put them. A returned resource proves nothing more."""
    addresses = (parse_address(place) for place in urls if place)
    address: Address | None = next((a for a in addresses if a and a.resource_type == write.resource_type), None)
    if address:
        answer.resource_id, answer.version, answer.base = address.resource_id, address.version, address.base
    if not answer.version and etag:
        answer.version = etag.strip().removeprefix("W/").strip('"') or None
    if isinstance(returned, dict) and returned.get("resourceType") == write.resource_type:
        if answer.resource_id is None and isinstance(returned.get("id"), str | int):
            answer.resource_id = str(returned["id"]) or None
        if not answer.version and version_of(returned) != version_of(write.resource):
            answer.version = version_of(returned)
