"""Takes the writes that the guard withholds out of a request."""

import re

from readback_proxy.net import headers as header_rules
from readback_proxy.net.arrival import Arrival
from readback_proxy.relay.enforce.screening import Screening
from readback_rules.fhir import formats, nesting
from readback_rules.fhir.writes import Intent
from readback_rules.verdicts import retries
from readback_rules.verdicts.honest import Honest


def withhold(arrival: Arrival, screening: Screening) -> dict[int, Honest]:
    """Edit the request, and return the answer that the caller is to get for each withheld write, by its index."""
    intent, attempts = screening.guarded.intent, screening.guarded.attempts
    answers = {
        index: retries.answer_for(assessment.original, attempts[index], intent.writes[index], assessment.read)
        for index, assessment in screening.withheld.items()
    }
    for index in answers.keys() - retries.to_withhold(intent, answers):
        del answers[index], screening.withheld[index]
        screening.unchecked[index] = attempts[index].follows or ""
    for index, answer in answers.items():
        attempts[index].has_its_job = answer.job is not None
    left_out = {
        intent.writes[index].entry or 0: answer.location and answer.location.partition("/_history/")[0]
        for index, answer in answers.items()
    }
    intent.withheld = frozenset(left_out)
    if left_out and len(left_out) >= intent.entries:
        arrival.refusal = "withheld"
    elif left_out:
        _send_the_rest(arrival, intent, left_out)
    return answers


def _send_the_rest(arrival: Arrival, intent: Intent, left_out: dict[int, str | None]) -> None:
    assert intent.nest is not None
    headers = arrival.headers
    content_type = headers.get("Content-Type", "")
    bundle = formats.parse(arrival.body, content_type, headers.get("Content-Encoding", ""))
    media_type, version = formats.response_type("", "", content_type), formats.fhir_version("", "", content_type)
    arrival.body = formats.serialise(nesting.without(bundle, intent.nest, left_out), media_type)
    header_rules.without(headers, header_rules.OF_THE_OLD_BODY)
    headers["Content-Type"] = formats.with_fhir_version(media_type, version)
    if intent.expects_a_job:  # The agent could not match the entries of a job's result to those that it sent.
        preferences = map(str.strip, re.split("[,;]", ",".join(headers.popall("Prefer", ()))))
        if kept := ", ".join(one for one in preferences if one.lower() != "respond-async"):
            headers["Prefer"] = kept
