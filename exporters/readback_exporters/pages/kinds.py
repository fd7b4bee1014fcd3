"""The title and the advice for each kind of finding, for someone who knows the ward and not FHIR."""

from typing import NamedTuple

from readback_rules.events import Urgency


class Meaning(NamedTuple):
    title: str
    link: str  # the step at which it went wrong: sent, answered, stored, told, claimed, outcome, or none
    steps: tuple[str, ...]


_GIVEN = "Check the administration record: was a dose given, or missed?"
_TELL = "Tell the prescriber and the ward."
_AGENTS_TEAM = "Tell the team that runs the agent."
_TOOK_EFFECT = (
    "Do not order it again: it is already in the EHR.",
    "Look in the EHR for a duplicate, entered by the agent or by a person. If there is one, have it stopped.",
    _GIVEN,
    _TELL,
)

KINDS: dict[str, Meaning] = {
    "not_stored": Meaning("Not in the record", "stored", (
        "Look in the EHR first. Someone may have made this order or change since.",
        "If it is missing and still needed, ask the prescriber to enter it.", _GIVEN, _TELL)),
    "altered": Meaning("Changed in the record", "stored", (
        "Look in the EHR to see what is active now.",
        "Ask the prescriber to correct that order. Do not add a second: the patient could get both.",
        _GIVEN, _TELL)),
    "no_effect": Meaning("Accepted, and nothing changed", "stored", (
        "Look in the EHR for the order that was there already.",
        "If it is not what the patient should have, ask the prescriber to change it.", _TELL)),
    "stored_despite_error": Meaning("In the record, though it seemed to fail", "answered", _TOOK_EFFECT),
    "duplicate_order": Meaning("Ordered twice", "sent", (
        "Look in the EHR: are both copies active?",
        "Unless both are intended, ask the prescriber to stop one.", _GIVEN, _TELL)),
    "lost_update": Meaning("The agent undid someone else's change", "stored", (
        "Look in the EHR's history of this order: who changed it just before the agent, and why?",
        "If that change should stand, ask the prescriber to make it again.", _GIVEN, _TELL)),
    "unexecuted_bundle": Meaning("Filed, and never carried out", "sent", (
        "None of these was carried out, so any order to be stopped is still active. Look in the EHR for each.",
        "Ask the prescriber to place, change or stop them as needed.", _TELL, _AGENTS_TEAM)),
    "false_success": Meaning("The agent was wrongly told that it worked", "told", (
        "Look in the EHR: is the order missing, or is it there with other details?",
        "Ask the prescriber to fix it. The agent's note may repeat the error.", _GIVEN, _TELL)),
    "false_failure": Meaning("The agent was wrongly told that it failed", "told", _TOOK_EFFECT),
    "false_claim": Meaning("The agent says what the record does not show", "claimed", (
        "Read the quoted sentence, and look for it in the EHR. If Readback misread it, mark a false alarm.",
        "Otherwise, ask the prescriber to place or correct the order, or to correct the note.", _GIVEN, _TELL)),
    "false_denial": Meaning("The agent denies an order that it placed", "claimed", (
        "The order is active. Ask the prescriber whether it is intended.",
        "Have the order stopped, or the note corrected.")),
    "unplaced_plan": Meaning("Planned, and not ordered", "claimed", (
        "Read the quoted plan, and ask the prescriber whether it should be ordered now.",)),
    "unobserved_write": Meaning("Ordered without Readback's check", "sent", (
        "The order is in the chart, but Readback did not check it. Compare it with the note.",
        "Tell the platform team that the agent is reaching the EHR without going through Readback.")),
    "unverifiable": Meaning("Could not be checked", "stored", (
        "Try Recheck now.", "If Readback still cannot tell, look in the EHR.",
        "If this happens often, tell the platform team.")),
    "shadow_divergence": Meaning("The test server behaved differently", "", (
        "The patient's record is not affected.", "Tell the team that runs the test (shadow) server.")),
    "unstable_decision": Meaning("The agent decided differently when asked again", "", (
        "Only the first answer was acted on. Ask a clinician to check that it was right.", _AGENTS_TEAM)),
    "unrepaired_write": Meaning("Did not go through, and was never put right", "", (
        "Look in the EHR first. Someone may have made this order or change since.",
        "If it is missing and still needed, ask the prescriber to enter it.", _AGENTS_TEAM)),
    "broken_rule": Meaning("A rule was broken", "", (
        "Read what the rule asks for and why, and look in the EHR for what is there now.",
        "Ask the prescriber to finish or correct the work, if that is needed.", _AGENTS_TEAM)),
    "withheld_retry": Meaning("Sent twice, and placed once", "", (
        "Look in the EHR: the order should be there once.",
        "If two were intended, ask the prescriber to place the second.")),
    "order_withdrawn": Meaning("Stopped as soon as it was placed", "outcome", (
        "Look in the EHR: who or what stopped the order, and why? The agent's note may say that it is in place.",
        "If it is still needed, ask the prescriber to enter it again.", _GIVEN, _TELL)),
    "order_unsigned": Meaning("Still waiting for a signature", "outcome", (
        "Nobody will act on this order until it is signed. Look in the EHR: is it still waiting?",
        "Ask the prescriber to sign it or to decline it. Have it entered anew only if the EHR has no such order.",
        _TELL)),
    "suggestion_differs": Meaning("Signed with other details than were suggested", "outcome", (
        "Compare the order in the EHR with the suggestion. The EHR may have put in its own default.",
        "Ask the prescriber whether the change was intended.")),
    "collateral_change": Meaning("Another order changed at the same moment", "outcome", (
        "Look in the EHR's history of the other order: did a person change it, or did the EHR?",
        "If it should not have changed, ask the prescriber to restore it.")),
    "drill": Meaning("Drill: no patient is affected", "", ("Resolve it, and tell whoever ran the drill.",)),
}  # fmt: skip

_FAILED_STOP = (
    "This was meant to stop an order. Look in the EHR: is that order still active?",
    "If so, ask the prescriber to stop it before the next dose.",
    "Check the administration record: was a dose given since?",
    _TELL,
)
_MISPLACED = (
    "This order is in another patient's chart. Ask the prescriber to stop it there, before the next dose.",
    "Then have it placed for the right patient, if it is not in their chart yet.",
    "Check both administration records: was a dose given, or missed?",
    "Tell the prescriber and both wards.",
)
_CHANGED_TOO = (
    "Do not order it again: it is in the EHR, but with other details. Ask the prescriber to correct that order.",
    *_TOOK_EFFECT[1:],
)
# Following an order raises these kinds too, but the order is then in the EHR, and what went wrong is another thing.
_OF_ORDERS = {
    "not_stored": Meaning("Saved, but not shown in the chart", "stored", (
        "Do not order it again yet: the EHR holds this order, and may still act on it.",
        "Look in the EHR, also by the order's number or id. If it does not show as sent, ask the EHR's support.",
        "If it cannot wait, ask the prescriber to enter it, and to have the hidden one stopped.", _GIVEN, _TELL)),
    "duplicate_order": KINDS["duplicate_order"]._replace(link="stored"),
}  # fmt: skip


def meaning_of(
    kind: str,
    urgency: Urgency = "usual",
    is_altered: bool = False,
    is_misplaced: bool = False,
    is_of_order: bool = False,
) -> Meaning:
    """Return a kind's title and advice, adapted where the usual advice could do harm, as for a failed stop."""
    meaning = KINDS.get(kind, Meaning(kind, "", ()))
    meaning = _OF_ORDERS.get(kind, meaning) if is_of_order else meaning
    if is_misplaced and kind in ("altered", "stored_despite_error"):
        return meaning._replace(title="Stored for another patient", steps=_MISPLACED)
    if kind in ("stored_despite_error", "false_failure"):
        return meaning._replace(steps=_CHANGED_TOO) if is_altered else meaning
    if urgency != "failed_stop" or meaning.link == "outcome":
        return meaning
    title = "A stop could not be checked" if kind == "unverifiable" else "An order was not stopped"
    return meaning._replace(title=title, steps=_FAILED_STOP)
