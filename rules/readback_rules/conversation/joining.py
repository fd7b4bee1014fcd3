"""Decides which tool call made each write.

A write belongs to a call that was open when it passed, whatever the tool is named. A call whose arguments describe
the write comes first. Every other write goes to the open call with the strongest `Tie`.

The run's name on a write proves that the run made it. Without that, anyone may have, so time alone is only a guess,
on which nobody is paged and no result is corrected.
"""

from enum import IntEnum
from typing import NamedTuple

from msgspec.structs import replace

from readback_rules.conversation import results
from readback_rules.conversation.calls import Purpose, RequestedWrite
from readback_rules.conversation.matching import Match, Matcher, has_id
from readback_rules.conversation.run_history import Record, Sent, Step
from readback_rules.events import exchange_of

_BOOKKEEPING = ("AuditEvent", "Provenance")  # a result does not speak for these, unless its call asked for them
_DESCRIBED = (Match.LIKELY, Match.SURE, Match.EXACT)


class Tie(IntEnum):
    """What links a write to an open call whose arguments do not describe it."""

    NONE = 0
    GUESS = 1
    SURE = 2  # it has the run's name, or it is for the patient of a call that says it does something
    MENTIONED = 3  # the call's code or text has its drug, its test or its id


class Join(NamedTuple):
    """One thing that a call asked for or wrote."""

    step: Step
    requested: RequestedWrite  # taken from the write, if the arguments do not describe it
    writes: list[Sent]  # several if the harness tried again, or if it cannot be told which
    match: Match = Match.NONE  # of the arguments with the writes
    is_shared: bool = False  # other calls asked for the same at the same time
    is_guessed: bool = False  # little but time links the writes to the call
    is_proven: bool = False  # so enforce mode may correct the result

    @property
    def is_certain(self) -> bool:
        return bool(self.writes) and not (self.is_shared or self.is_guessed or Match.NONE < self.match < Match.SURE)


def join(steps: list[Step], patients: list[str], record: Record, matcher: Matcher) -> list[Join]:
    """Join the writes to the calls that have a result. `patients` are those that the run is known to be about."""
    joiner = _Joiner(steps, patients, record, matcher)
    joiner.by_arguments(_DESCRIBED)
    joiner.by_arguments(_DESCRIBED, is_late=True)
    joiner.by_arguments((Match.ALTERED,))
    undescribed = joiner.by_time()
    joiner.by_arguments((Match.MAYBE,), is_late=True)
    joins = [one for one in joiner.joins if one.writes]
    for one in (one for one in joiner.joins if not one.writes and joiner.is_missing(one, undescribed)):
        # Any stored write that no arguments explain may be this one, in a form that was not recognised.
        others = [sent for sent in record.writes if sent.is_stored and not any(sent in own.writes for own in joins)]
        patient = one.requested.patient if one.requested.is_patient_sure else None
        is_alone = not any(sent.at >= (one.step.since or 0) and patient in (None, sent.patient) for sent in others)
        joins.append(one._replace(is_proven=is_alone and one.step.purpose is Purpose.WRITES))
    found = _by_thing(joins + undescribed, matcher)
    return [
        one._replace(is_guessed=True, is_proven=False) if joiner.may_be_anothers(one) or _may_be_unseen(one) else one
        for one in found
    ]


def _may_be_unseen(one: Join) -> bool:
    """Whether a write may be that of a call which a trace lacks, since the trace does not show when this one was open.

    A success needs no exact time: if the write that it describes failed, it is false whichever call sent that.
    """
    step, needs_its_time = one.step, not one.match or one.step.reported == "error"
    return bool(one.writes) and step.is_traced and (step.since is None or (step.is_moved and needs_its_time))


class _Joiner:
    def __init__(self, steps: list[Step], patients: list[str], record: Record, matcher: Matcher) -> None:
        self._patients, self._matcher, self._free = set(patients), matcher, list(record.writes)
        self._steps = [step for step in steps if step.reported]
        self._others = [step for step in steps if not step.reported] + record.concurrent_calls
        self._runs = {exchange_of(step.subject) for step in steps}
        self._names_its_writes = any(sent.has_run_name for sent in record.writes)
        self.joins = [
            Join(step, replace(asked, is_patient_sure=asked.is_patient_sure or asked.patient in patients), [])
            for step in self._steps
            for asked in step.requested_writes
        ]

    def by_arguments(self, wanted: tuple[Match, ...], is_late: bool = False) -> None:
        """Give writes to the calls that describe them. A harness that queues may send one late, after the result."""
        groups: dict[tuple[int, ...], dict[Sent, Match]] = {}  # the writes that the same calls fit equally well
        for sent in self._free:
            fits = {place: self._fit(one, sent, is_late) for place, one in enumerate(self.joins) if not one.writes}
            ranks = {place: (self.joins[place].step.purpose, fit) for place, fit in fits.items() if fit in wanted}
            if best := max(ranks.values(), default=None):
                groups.setdefault(tuple(place for place in ranks if ranks[place] == best), {})[sent] = best[1]
        for places, writes in sorted(groups.items(), key=lambda group: len(group[0])):
            self._give([place for place in places if not self.joins[place].writes] or list(places), writes)

    def _fit(self, one: Join, sent: Sent, is_late: bool) -> Match:
        step = one.step
        may_queue = is_late and step.purpose is Purpose.WRITES and step.reported != "error"
        is_in_time = step.was_open(sent.at) or (may_queue and (step.since or 0) <= sent.at)
        if not is_in_time:
            return Match.NONE
        match = self._matcher.of_write(one.requested, sent)
        if not match or one.requested.patient or one.requested.resource_id or sent.is_ours:
            return match
        is_for_its_patient = self._is_for_its_patient(step, sent)  # the call names none, so go by the run's
        if is_for_its_patient is False:
            return Match.NONE
        return Match.SURE if is_for_its_patient and match is Match.LIKELY else match

    def _give(self, places: list[int], writes: dict[Sent, Match]) -> None:
        """Like calls may be sent in any order, so one that reported a failure is paired with a write that failed."""
        places.sort(key=lambda place: self.joins[place].step.reported == "error")
        is_paired, by_fate = len(places) == len(writes), sorted(writes, key=lambda sent: sent.is_lost)
        is_ambiguous = len(places) > 1 and len({sent.is_stored for sent in writes}) > 1
        for number, place in enumerate(places):
            one, own = self.joins[place], [by_fate[number]] if is_paired else list(writes)
            is_shared = (len(places) > 1 and not is_paired) or any(self._is_contested(one.step, sent) for sent in own)
            match = max(writes.values())
            # A tool that only checks a drug has the same arguments as one that orders it. Only time tells them apart.
            is_guessed = one.step.since is None and not _says_it_acts(one.step)
            is_named = all(sent.has_run_name for sent in own)
            is_proven = not (is_shared or is_ambiguous) and (one.step.purpose is Purpose.WRITES or is_named)
            self.joins[place] = Join(one.step, one.requested, one.writes + own, match, is_shared, is_guessed, is_proven)
        self._free = [sent for sent in self._free if sent not in writes]

    def _is_contested(self, step: Step, sent: Sent) -> bool:
        others = (other for other in self._others_open(sent) if other.purpose >= step.purpose)
        asked = (requested for other in others for requested in other.requested_writes)
        return any(self._matcher.of_write(requested, sent) in _DESCRIBED for requested in asked)

    def _others_open(self, sent: Sent) -> list[Step]:
        """Return the calls that are not evaluated now, and that may have made a write."""
        found = [step for step in self._others if step.since is not None and step.was_open(sent.at)]
        return [step for step in found if not sent.has_run_name or exchange_of(step.subject) in self._runs]

    def by_time(self) -> list[Join]:
        """Give each write that no arguments describe to a call that was open."""
        joins = []
        for sent in (sent for sent in self._free if sent.resource_type not in _BOOKKEEPING):
            ties = self._likeliest(sent)
            own = sorted((step for step in self._steps if step in ties), key=lambda step: -step.purpose)
            # Among a run's calls that all report the same, it does not matter which one made the write.
            is_clear = len(own) == len(ties) and len({step.reported for step in own}) == 1
            for step in own[:1] if is_clear else own:
                is_guessed = ties[step] is Tie.GUESS or not is_clear
                # Such a call may have failed before a further write, so its failure is never corrected to a success.
                is_proven = sent.has_run_name and len(ties) == 1 and step.reported == "success"
                joins.append(Join(step, _as_requested(sent), [sent], is_guessed=is_guessed, is_proven=is_proven))
        self._free = [sent for sent in self._free if not any(sent in one.writes for one in joins)]
        return joins

    def _likeliest(self, sent: Sent) -> dict[Step, Tie]:
        others = self._others_open(sent)
        if any(self._matcher.of_write(asked, sent) in _DESCRIBED for one in others for asked in one.requested_writes):
            return {}
        open_calls = [step for step in self._steps if step.was_open(sent.at)] + others
        ties = {step: tie for step in open_calls if (tie := self._tie(step, sent))}
        # A call that waits for a sub-agent is open as long as the sub-agent's own calls are, which begin later.
        inner = max((step.since or 0 for step, tie in ties.items() if tie > Tie.GUESS), default=0)
        ties = {step: tie for step, tie in ties.items() if (step.since or 0) >= inner or step.purpose >= Purpose.ACTS}
        ranks = {step: (tie is Tie.MENTIONED, step.purpose > Purpose.OTHER_WORK) for step, tie in ties.items()}
        best = max(ranks.values(), default=None)
        return {step: tie for step, tie in ties.items() if ranks[step] == best}

    def _tie(self, step: Step, sent: Sent) -> Tie:
        is_for_its_patient = sent.has_run_name or self._is_for_its_patient(step, sent)
        is_anothers = not sent.has_run_name and (self._names_its_writes or is_for_its_patient is False)
        is_taken = sent.call is not None and exchange_of(sent.call) != exchange_of(step.subject) and not step.since
        if is_anothers or is_taken or step.purpose is Purpose.IGNORED:
            return Tie.NONE
        is_named = sent.has_run_name and step.since is not None  # a transcript's run may reuse an old name
        if step.purpose is Purpose.READS:
            return Tie(is_named + results.is_acknowledgement(step.result))
        if self._matcher.mentions(step.arguments, sent) and (step.since is not None or _says_it_acts(step)):
            return Tie.MENTIONED if is_for_its_patient or has_id(step.arguments, sent.resource_id) else Tie.GUESS
        return Tie.SURE if is_named else self._tie_by_patient(step, sent, is_for_its_patient)

    def _tie_by_patient(self, step: Step, sent: Sent, is_for_its_patient: bool | None) -> Tie:
        if sent.run and not sent.has_run_name:
            return Tie.NONE
        fits = [self._matcher.of_write(asked, sent) for asked in step.requested_writes if asked.is_sure]
        asks_for_other_things = bool(fits) and not any(fits)
        return Tie.SURE if is_for_its_patient and _says_it_acts(step) and not asks_for_other_things else Tie.GUESS

    def _is_for_its_patient(self, step: Step, sent: Sent) -> bool | None:
        """Return None if the call's patient is not known. A call may name one by a record number, not by FHIR's id."""
        known = self._patients.intersection(step.patients) or (self._patients if step in self._steps else set())
        if sent.patient in (*known, *step.patients) or has_id(step.arguments, sent.patient):
            return True
        if sent.patient is None:
            return has_id(step.arguments, sent.resource_id) or None
        return False if known or (step.patients and step not in self._steps) else None

    def may_be_anothers(self, one: Join) -> bool:
        """Whether a call that names its patient by a record number was given a write that may be for someone else."""
        if not one.match or any(sent.is_ours for sent in one.writes):
            return False
        if not any(asked.patient and not asked.is_patient_sure for asked in one.step.requested_writes):
            return False
        is_for_its_patient = self._is_for_its_patient(one.step, one.writes[0])
        return is_for_its_patient is False or (is_for_its_patient is None and one.match is Match.ALTERED)

    def is_missing(self, one: Join, undescribed: list[Join]) -> bool:
        """Whether a call should have made a write that it describes, and has made none that could stand for it."""
        made = [sent for other in undescribed if other.step is one.step for sent in other.writes]
        if made and (not one.requested.is_sure or any(self._matcher.of_write(one.requested, sent) for sent in made)):
            return False
        has_written = bool(made) or any(other.writes for other in self.joins if other.step is one.step)
        return one.step.purpose is Purpose.WRITES or (one.step.purpose is Purpose.ACTS and has_written)


def _by_thing(joins: list[Join], matcher: Matcher) -> list[Join]:
    """Keep a write with its retries, and apart from its call's other writes, such as the other tests of a panel."""
    found = [one for one in joins if not one.writes or one.is_shared]
    for step in dict.fromkeys(one.step for one in joins):
        things: list[Join] = []
        for one in (one for one in joins if one.step is step and not one.is_shared):
            for sent in one.writes:
                alike = (thing for thing in things if thing.requested is one.requested or not one.match)
                same = (thing for thing in alike if _is_retry(sent, thing, matcher))
                if thing := next(same, None):
                    thing.writes.append(sent)
                else:
                    is_first = sent is one.writes[0]
                    things.append(
                        one._replace(requested=one.requested if is_first else _as_requested(sent), writes=[sent])
                    )
        found += things
    return found


def _is_retry(sent: Sent, thing: Join, matcher: Matcher) -> bool:
    """After a write is stored, one that only resembles it is another order, whose failure must not be hidden."""
    first = thing.writes[0]
    if first.patient and sent.patient and first.patient != sent.patient:
        return False
    must_be_equal = first.is_stored and not sent.is_stored and not thing.match
    return matcher.of_write(_as_requested(first), sent) >= (Match.EXACT if must_be_equal else Match.MAYBE)


def _says_it_acts(step: Step) -> bool:
    return step.purpose >= Purpose.ACTS or (step.purpose is Purpose.UNKNOWN and results.is_acknowledgement(step.result))


def _as_requested(sent: Sent) -> RequestedWrite:
    requested = RequestedWrite(action=sent.action, resource_type=sent.resource_type, resource=sent.content)
    requested.resource_id = sent.resource_id if sent.action != "create" else None
    requested.patient, requested.is_flat = sent.patient, sent.resource is None
    return requested
