"""What the agent was told about a write, as each later event changes it.

`fhir/answers.py` reads the first word from the server's answer. Each function here takes what is known so far and one
event, and returns what is known then.
"""

from msgspec.structs import replace

from readback_rules.events import Handed, Heard
from readback_rules.fhir.answers import Answer


def after_its_job(known: Answer, result: Answer, is_withheld: bool, expects_a_job: bool) -> Answer:
    """The job's result is news to an agent only if that is still listening."""
    if known.heard:
        return after_a_retry(result, known.heard, expects_a_job)
    return replace(result, told=known.told, hung_up=known.hung_up) if is_withheld or known.hung_up else result


def after_a_retry(known: Answer, heard: Heard, expects_a_job: bool) -> Answer:
    """A retry has brought the agent the success that it had missed. If that was a job, the job's result counts."""
    has_failed = heard.is_job and expects_a_job and known.is_of_job and not known.accepted
    return replace(known, told="error" if has_failed else "success", hung_up=False, was_denied=False, heard=heard)


def after_the_hold(known: Answer, handed: Handed | None, is_answered_as_a_retry: bool, may_have_left: bool) -> Answer:
    """`handed` is None if a crash has lost it. Then a success reached the agent only if it `may_have_left`."""
    if is_answered_as_a_retry:
        return replace(known, told="success")
    if known.heard:  # A retry brought the agent its success while this exchange was still open.
        return known
    if handed is None and known.told == "success":
        return replace(known, told="unknown" if may_have_left else "nothing")
    if handed and handed.status is None and known.told != "error":
        return replace(known, told="nothing", hung_up=known.failure is None)
    return known


def after_a_424(known: Answer) -> Answer:
    """To the agent a 424 is an error. So if the write turns up, it is `stored_despite_error`."""
    return replace(known, told="error", was_denied=True)


def after_changing_entries(known: Answer, former: Answer, own: Answer) -> Answer:
    """Another entry of a Bundle's response has proved to be this write's. What a hold or a retry said stands."""
    told = own.told if known.told == former.told and not known.heard else known.told
    return replace(known, told=told, status=own.status, resource_id=own.resource_id, version=own.version, base=own.base)
