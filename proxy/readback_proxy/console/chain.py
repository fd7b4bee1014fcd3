"""Puts the steps of an order into words: sent, answered, stored, told, claimed and outcome. Nothing here does I/O."""

from typing import Literal, NamedTuple

from readback_exporters.pages.kinds import meaning_of
from readback_proxy.console.rendering import OUTCOMES
from readback_proxy.ledger.queries import views
from readback_proxy.ledger.queries.views import Item
from readback_rules.changes import words
from readback_rules.conversation.told import quoted
from readback_rules.fhir import nesting
from readback_rules.fhir.bodies import dicts, dig, text

_NO_TAP = "Readback did not see the agent's conversation."
_NO_ANSWER = {
    "unreachable": "The EHR could not be reached, so the request was not sent.",
    "dropped": "The connection to the EHR was lost before it answered.",
    "timeout": "The EHR did not answer in time.",
    "withheld": "Readback did not send this request, because it repeats an earlier one.",
}
_REPORTED = {"success": "that it worked", "error": "that it failed"}


class Link(NamedTuple):
    name: str
    words: str
    state: Literal["sound", "broken", "doubted", "unseen"] = "sound"


def links(
    findings: list[Item], write: Item | None, order: Item | None, call: Item | None, claims: list[Item]
) -> list[Link]:
    """A step is broken if a finding blames it. A finding that only follows from an earlier one blames no step."""
    if write:
        is_unsure = write["verdict"] in ("unverifiable", "pending")
        sent, answered = Link("sent", write["description"]), Link("answered", _describe_answer(write))
        stored = Link("stored", describe_stored(write), "doubted" if is_unsure else "sound")
    elif order:
        sent, answered, stored = _without_a_write(order)
    else:
        sent = Link("sent", "Readback saw no request to the EHR for this.", "unseen")
        answered, stored = Link("answered", "", "unseen"), Link("stored", "", "unseen")
    standing = (one for one in findings if one["state"] != "retracted" and not one["repeats"])
    blaming = (one for one in standing if one["kind"] != "unverifiable")
    broken = {meaning_of(one["kind"], is_of_order=one["is_of_order"]).link for one in blaming}
    chain = (sent, answered, stored, _told(call, claims), _claimed(call, claims), *([_outcome(order)] if order else ()))
    return [link._replace(state="broken") if link.name in broken else link for link in chain]


def describe_stored(write: Item) -> str:
    verdict, prior = write["verdict"], prior_state(write)
    if verdict == "unverifiable":
        return f"Not known: {write['reason'] or 'it could not be read'}"
    if write["stored"]:
        return words.describe(write["stored"])
    if verdict in ("not_stored", "rejected"):
        return f"Unchanged: {words.describe(prior)}" if prior else "Nothing new"
    if verdict == "pending":
        return "Not checked yet"
    return "Deleted" if write["action"] == "delete" else views.ERASED_TEXT


def prior_state(write: Item) -> Item:
    return next(iter(dicts(write["earlier"])), {})


def sent_resource(write: Item) -> Item:
    """Return the resource that a write sent. A patch sends none, so return the resource that it was to change."""
    if write["action"] == "patch":
        return prior_state(write)
    body = _bundle_entry(write).get("resource") if "." in write["id"] else dig(write["request"], "body")
    return body if isinstance(body, dict) else {}


def _without_a_write(order: Item) -> tuple[Link, Link, Link]:
    answered = Link("answered", "Readback did not see the EHR's answer.", "unseen")
    if order["is_accepted"]:
        answered = Link("answered", "The EHR said that a clinician accepted it.")
    stored = Link("stored", "Readback has not found it in the chart.", "unseen")
    sent = Link("sent", f"The agent {order['verb']} {order['description']}")
    return sent, answered, Link("stored", order["held"]) if order["held"] else stored


def _outcome(order: Item) -> Link:
    if order["outcome"] == "unknown":
        return Link("outcome", "Look in the EHR.", "doubted")
    is_assumed = order["outcome"] in ("active", "edited", "unsigned") and not order["last_read"]
    if is_assumed:
        return Link("outcome", "Readback has not read the chart for it since.", "unseen")
    return Link("outcome", OUTCOMES[order["outcome"]].title)


def _told(call: Item | None, claims: list[Item]) -> Link:
    if not call or call["result"] is None:
        return Link("told", "" if claims else _NO_TAP, "unseen")
    reported = _REPORTED.get(call["reported"], "something unclear")
    corrected = " Readback corrected this before the agent read it." if call["correction"] else ""
    return Link("told", f"The agent was told {reported}: {quoted(call['result'])}{corrected}")


def _claimed(call: Item | None, claims: list[Item]) -> Link:
    if not claims:
        return Link("claimed", "Nothing that the agent said is in question." if call else _NO_TAP, "unseen")
    quotes = " ".join(dict.fromkeys(quoted(claim["quote"]) for claim in claims[:3]))
    return Link("claimed", f"In its {claims[0]['where']}: {quotes}")


def _describe_answer(write: Item) -> str:
    answer = write["answer"]
    if answer is None:
        return "No answer is recorded."
    if answer["status"] is None:
        return _NO_ANSWER.get(answer["failure"], "Readback did not send it.")
    if answer["status"] == 202 and not answer["job"]:
        return "The EHR said that it would save this later, and gave no result."
    answer = answer | (answer["job"] or {})
    is_accepted = _is_accepted(write, answer)
    if is_accepted is None:
        return "The EHR's answer does not mention this item."
    said = "The EHR said that it was saved."
    if not is_accepted:
        why = text(answer["body"], "issue", "diagnostics") or text(answer["body"], "issue", "details", "text")
        said = f"The EHR answered with an error: {quoted(why)}" if why else "The EHR answered with an error."
    if dig(answer["hold"], "corrected"):
        return f"{said} Readback told the agent what the record holds instead."
    return f"{said} The agent had stopped waiting, and did not get this answer." if answer["handed"] is None else said


def _is_accepted(write: Item, answer: Item) -> bool | None:
    """A server can accept a Bundle and still refuse one entry. Return None if it says nothing of this entry."""
    if answer["status"] >= 300 or "." not in write["id"]:
        return bool(answer["status"] < 300)
    status = str(dig(_bundle_entry(write, answer), "response", "status") or "")
    if status[:1].isdigit():
        return status.startswith("2")
    return {"success": True, "error": False}.get(write["told"])


def _bundle_entry(write: Item, answer: Item | None = None) -> Item:
    """Return a write's entry in its request, or in `answer` if given. The write's id ends in the entry's index."""
    request, index = dig(write["request"], "body"), int(write["id"].partition(".")[2])
    if not nesting.kind_of(request):
        return {}
    entries, nest = nesting.flatten(request)
    if answer:
        entries = nesting.flat_answer(nest, answer["body"]) or []
    return next(iter(dicts(entries[index : index + 1])), {})
