"""The ways in which a server may write something anew and keep its meaning.

The comparison first finds what differs in the JSON. Wherever two objects differ, each rule here may then say of some of
their fields that they mean the same, or that it cannot tell. A difference that no rule speaks for stands.

    ruling        what a rule is given, and what it returns
    amounts       units, ranges and rates
    schedules     how often, and for how long
    dosages       a dosage's text, and structure that only restates it
    codes         codes, routes and statuses
    choices       an element that changes its type
    targets       a patient or a drug that is named in another way
    prose         the words of a task, a plan or a note
    attachments   a document that moves
"""

from readback_rules.changes.rewrites import amounts, attachments, choices, codes, dosages, prose, schedules, targets
from readback_rules.changes.rewrites.ruling import Rule

RULES: tuple[Rule, ...] = (
    amounts.same_amount,
    schedules.same_schedule,
    schedules.noted_start,
    schedules.noted_window,
    schedules.dated_course,
    dosages.moved_dose,
    dosages.counted_dose,
    dosages.same_text,
    dosages.restated_structure,
    dosages.plain_method,
    codes.same_concept,
    codes.same_status,
    choices.same_in_another_type,
    choices.time_for_a_date,
    choices.date_for_a_time,
    choices.split_pressure,
    targets.same_target,
    targets.same_drug,
    prose.same_description,
    attachments.same_document,
)
