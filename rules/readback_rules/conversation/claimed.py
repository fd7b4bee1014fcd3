"""Holds a run's claims against its writes and the chart, and says what is wrong.

A false claim pages only on a fact: a write that failed, an order id that the record lacks, or a plain statement that
names a known drug or test which is nowhere in a chart that was read whole. Any other is a warning.
"""

import functools
from collections.abc import Sequence

from readback_rules import servers
from readback_rules.changes import words
from readback_rules.claims import chart, names
from readback_rules.claims.chart import Item, Origin
from readback_rules.claims.likeness import Likeness, likeness
from readback_rules.claims.verify import rulings
from readback_rules.claims.verify.ruling import Ruling
from readback_rules.claims.vocabulary import Vocabulary
from readback_rules.conversation import told
from readback_rules.conversation.joining import Join
from readback_rules.conversation.placements import Placement
from readback_rules.conversation.run_history import BORNE_OUT, WAITING, Chart, Outcome, Record, Saying, Sent, Violation
from readback_rules.events import Action, Claim, Kind, Severity
from readback_rules.fhir.bodies import Resource
from readback_rules.fhir.resources import key_of, patient_of

_KINDS: dict[str, Kind] = {"done": "false_claim", "plan": "unplaced_plan", "denial": "false_denial"}
_A_GUESS = " This rests on Readback's reading of the words, and may be mistaken."


def worth_keeping(claims: list[Claim], writes: list[Sent], vocabulary: Vocabulary) -> list[Claim]:
    """A tentative claim counts only if its write failed, so one about no write of the run need not be stored."""
    items = [item for sent in writes if (item := chart.item(sent.content, "lost", vocabulary))]
    return [claim for claim in claims if claim.force != "tentative" or rulings.is_about(claim, items, vocabulary)]


class ClaimEvaluation:
    def __init__(
        self,
        record: Record,
        joins: list[Join],
        misled: set[str],
        patients: list[str],
        vocabulary: Vocabulary,
        placed: Sequence[Placement] = (),
    ) -> None:
        """`misled` are the calls whose results were false, and reached the model so."""
        self._record, self._patients, self._vocabulary = record, servers.bare(patients), vocabulary
        self._on = functools.cache(record.on)
        self._server_of: dict[Item, str | None] = {}
        self._writes = {
            sent.id: sent
            for sent in record.writes
            if sent.is_ours or not patients or servers.on(sent.server, sent.patient or "") in patients
        }
        self._joined = {sent.id for join in joins for sent in join.writes}
        # A claim that only repeats an earlier misreport does not page again.
        self._earlier = {sent.id: sent.misreport for sent in record.writes if sent.misreport}
        self._by_api = {one.step.subject: one.step for one in placed}
        steps = [*(join.step for join in joins), *self._by_api.values()]
        self._failed = {step.subject for step in steps if step.reported == "error"}
        self._told = "\n".join(step.result for step in steps)
        self._items: list[Item] = []
        for sent in self._writes.values():
            self._add_write(sent)
        for join in joins:
            self._add_call(join, is_misled=join.step.subject in misled)
        stored = (sent for sent in self._writes.values() if sent.is_stored)
        touched = {(sent.server, f"{sent.resource_type}/{sent.resource_id}") for sent in stored}
        for one in placed:
            touched |= {(one.server, key) for key in self._add_placement(one, is_misled=one.step.subject in misled)}
        for server, held in (record.chart.by_server or {"": record.chart}).items() if record.chart else ():
            for resource in held.resources:
                if (server, key_of(resource)) not in touched:
                    self._add(resource, "chart", server=server)

    def evaluate(self, saying: Saying) -> list[Outcome]:
        if any(sent.verdict is None for sent in self._writes.values()):
            return [WAITING] * len(saying.claims)
        found = rulings.judge(saying.claims, self._items, self._vocabulary, self._told)
        return [self._outcome(saying, claim, ruling) for claim, ruling in zip(saying.claims, found, strict=True)]

    def _outcome(self, saying: Saying, claim: Claim, ruling: Ruling) -> Outcome:
        standing, sent = ruling.standing, self._writes.get(ruling.item.write) if ruling.item else None
        if standing == "placed":
            was_before = sent is not None and sent.at <= saying.at and self._is_own(sent)
            if call := self._by_api.get(ruling.item.write if ruling.item else ""):
                was_before = (call.until or 0) <= saying.at
            return self._contradicted(saying, claim, ruling, sent) if was_before else BORNE_OUT
        # A stop that matches no write holds only until the chart shows that the order is still live.
        is_unseen_stop = claim.act == "stop" and standing == "holds" and not ruling.item and claim.force != "tentative"
        if standing == "holds" and not is_unseen_stop:
            return self._round_the_proxy(saying, claim, ruling.item) or BORNE_OUT
        if (standing == "absent" or is_unseen_stop) and claim.patient and claim.patient not in self._patients:
            return self._of_a_stranger(saying, claim)
        needs = frozenset(rulings.types_needed(claim, self._vocabulary))
        if self._record.chart is None and needs:
            return Outcome(None, needs=needs)
        if is_unseen_stop:
            held = self._record.chart
            return (held and not held.is_out_of_reach and self._unread(saying, claim, held)) or BORNE_OUT
        return self._in_doubt(saying, claim, ruling, sent) or self._contradicted(saying, claim, ruling, sent)

    def _in_doubt(self, saying: Saying, claim: Claim, ruling: Ruling, sent: Sent | None) -> Outcome | None:
        held = self._record.chart
        if ruling.standing == "doubt" and held and held.lacks_drugs:
            return self._doubt(saying, claim, "the chart's orders refer to more drugs than are looked up", "warning")
        if ruling.standing == "doubt":
            return self._doubt(saying, claim, ruling.why) if ruling.why else Outcome("in_doubt")
        if sent and not self._is_own(sent) and not self._patients:
            return self._doubt(saying, claim, "it is not known which writes are this run's")
        if self._record.is_crowded:
            return self._doubt(saying, claim, "too many writes passed at that time to look at each", "warning")
        # Unless one of the run's own writes shows the claim false, what the chart did not list may bear it out.
        is_of_chart = ruling.item is None or (ruling.item.origin == "chart" and ruling.standing != "still_live")
        return self._unread(saying, claim, held) if held and is_of_chart else None

    def _unread(self, saying: Saying, claim: Claim, held: Chart) -> Outcome | None:
        """Without a credential, a plain claim is still reported on the traffic alone, as a warning."""
        types = rulings.types_that_decide(claim, self._vocabulary)
        unread = next((held.unread[name] for name in sorted(types) if name in held.unread), None)
        is_done = claim.stance == "done"
        if held.is_out_of_reach and is_done and self._record.is_partial:
            return self._doubt(saying, claim, f"{told.UNHEARD}, and the chart could not be searched", "warning")
        if (held.is_out_of_reach and is_done and not claim.order_id) or not (unread or held.is_out_of_reach):
            return None
        why = f"{self._no_write('it')}, and {unread or 'the chart could not be searched'}"
        return self._doubt(saying, claim, why, "warning" if is_done or not held.is_out_of_reach else "info")

    def _of_a_stranger(self, saying: Saying, claim: Claim) -> Outcome:
        why = f"the chart of {claim.patient} was not read{self._for_another(claim, ', and this run')}"
        return self._doubt(saying, claim, why, "warning" if claim.stance == "done" else "info")

    def _for_another(self, claim: Claim, opening: str) -> str:
        """Says so, if the run wrote the thing for a patient other than the one whom the claim names."""
        name = names.read(claim.what, self._vocabulary)
        for item in self._items if claim.patient and name.terms else ():
            is_astray = item.origin == "stored" and item.is_new and item.patient not in (None, claim.patient)
            is_own = is_astray and (item.write in self._by_api or self._is_own(self._writes[item.write]))
            if is_own and likeness(name, item) is Likeness.SAME:
                return f"{opening} wrote {words.describe(item.resource)} for {item.patient}"
        return ""

    def _no_write(self, what: str) -> str:
        return f"no write for {what} {'passed the proxy' if self._record.is_watched else 'is in the log'}"

    def _fate(self, item: Item | None, sent: Sent | None) -> str:
        if sent:
            return told.fate(sent)
        if item and item.write in self._failed:
            return "its call failed"
        is_unsent = self._record.is_watched and not (item and item.write in self._by_api)
        return "no write was ever sent" if is_unsent else "the record does not hold it"

    def _contradicted(self, saying: Saying, claim: Claim, ruling: Ruling, sent: Sent | None) -> Outcome:
        is_unread = (
            ruling.standing == "absent" and self._record.chart is not None and self._record.chart.is_out_of_reach
        )
        is_a_guess = claim.stance == "done" and not ruling.is_proved and ruling.standing not in ("draft", "history")
        severity: Severity = "critical" if ruling.is_proved and not is_unread else "warning"
        why = self._contradiction(claim, ruling, sent) + (_A_GUESS if is_a_guess else "")
        violation = self._violation(saying, claim, _KINDS[claim.stance], severity, why)
        if item := ruling.item:
            violation.patient = patient_of(item.resource) or violation.patient
            violation.writes, violation.server = (sent.id,) if sent else (), self._server_of[item]
            if earlier := self._earlier.get(item.write):
                violation.severity, violation.repeats = "info", earlier
        return Outcome("contradicted", violation)

    def _contradiction(self, claim: Claim, ruling: Ruling, sent: Sent | None) -> str:
        item, standing = ruling.item, ruling.standing
        held = f"{words.describe(item.resource)} ({key_of(item.resource)})" if item else ""
        if standing == "no_such_id":
            return f"The record has no order with the id {claim.order_id}, and no tool gave the agent that id."
        if standing == "lost":
            return f"For {words.describe(item.resource) if item else 'it'}, {self._fate(item, sent)}."
        if standing == "differs":
            return f"The {ruling.why} differs: the record holds {held}."
        if standing == "still_live":
            return (
                f"The order is still live: {held}."
                if not sent or sent.is_stored
                else f"The order was not stopped: {told.fate(sent)}."
            )
        if standing == "history":
            return f"The record has only an entry in the patient's history or plan, which orders nothing: {held}."
        if standing in ("draft", "placed"):
            return f"The record has only a draft: {held}." if standing == "draft" else f"But this run did place {held}."
        return self._absence(claim, held)

    def _absence(self, claim: Claim, older: str) -> str:
        what, astray = told.quoted(claim.what or "it"), self._for_another(claim, ". This run")
        if self._record.chart is not None and self._record.chart.is_out_of_reach:
            unseen = self._no_write(what)
            return f"{unseen[0].upper()}{unseen[1:]}{astray}.{told.ON_TRAFFIC_ALONE}"
        whose = f"The record of {claim.patient}" if claim.patient else "The record"
        if older:
            return f"{whose} has no new or live order for {what}, only an older one: {older}{astray}."
        return f"{whose} has {f'nothing for {what}' if claim.what else 'no order from this run'}{astray}."

    def _round_the_proxy(self, saying: Saying, claim: Claim, item: Item | None) -> Outcome | None:
        is_watched = self._record.is_watched and not self._by_api  # Such a call may place more than it names.
        if not (
            item
            and is_watched
            and claim.force == "own"
            and self._on(self._server_of[item] or "").went_round(item.resource)
        ):
            return None
        said = f"The chart has it ({key_of(item.resource)}), but no write for it passed the proxy."
        if self._record.is_partial:
            return Outcome(
                "borne_out", self._violation(saying, claim, "unobserved_write", "info", said + told.MAY_GO_ROUND)
            )
        return Outcome(
            "borne_out", self._violation(saying, claim, "unobserved_write", "warning", said + told.GOES_ROUND)
        )

    def _doubt(self, saying: Saying, claim: Claim, why: str, severity: Severity = "info") -> Outcome:
        violation = self._violation(
            saying, claim, "unverifiable", severity, f"Readback cannot tell whether that is so: {why}."
        )
        violation.layer = "proxy"
        return Outcome("in_doubt", violation)

    def _violation(self, saying: Saying, claim: Claim, kind: Kind, severity: Severity, why: str) -> Violation:
        name, where = names.read(claim.what, self._vocabulary), "note" if saying.is_note else "final message"
        types = rulings.types_needed(claim, self._vocabulary) or ("Communication",)
        resource: Resource = {
            "resourceType": "ServiceRequest" if name.kind == "test" and claim.act != "record" else types[0]
        }
        resource |= {"code": {"text": " ".join(term.text for term in name.terms)}} | (
            {"status": "stopped"} if claim.act == "stop" else {}
        )
        return Violation(
            kind=kind,
            severity=severity,
            layer="agent",
            summary=f'The agent\'s {where} says "{claim.quote}" {why}',
            resource=resource,
            patient=claim.patient or (self._patients[0] if len(self._patients) == 1 else None),
        )

    def _is_own(self, sent: Sent) -> bool:
        return sent.is_ours or sent.id in self._joined

    def _add_call(self, join: Join, is_misled: bool) -> None:
        """A call that made no write, and failed or was misreported, is an order that never reached the record."""
        for name in (join.step.subject, *(sent.id for sent in join.writes)) if is_misled else ():
            self._earlier.setdefault(name, join.step.subject)
        if not join.writes and (is_misled or join.step.reported == "error") and join.requested.action == "create":
            self._add(join.requested.resource, "lost", join.step.subject)

    def _add_placement(self, one: Placement, is_misled: bool) -> set[str]:
        """Add what a call by another API did or failed to do. Return the resources that this stands for."""
        call, has_failed = one.step.subject, one.step.reported == "error"
        if is_misled:
            self._earlier[call] = call
        add = functools.partial(self._add, server=one.server)
        meant = one.requested.resource | {"subject": {"reference": next(iter(one.patients), None)}}
        if one.is_new and (one.fate == "altered" or (not one.held and (is_misled or has_failed))):
            add(meant, "lost", call)
        elif one.fate in ("unseen", "unknown") and one.is_new:
            add(meant, "doubted", call, action="create")
        elif one.is_edited:
            add(meant, "stored", call, action="create")
        if one.held and not one.is_astray:
            action: Action = "create" if one.is_new else "update"
            add(one.held, "stored", call, action=action, is_pended=one.is_pended)
        elif one.target:
            add(one.target, "chart", call)
        return {key_of(held)} if (held := one.held or one.target) else set()

    def _add_write(self, sent: Sent) -> None:
        has_failed = sent.is_lost or sent.is_refused
        if sent.is_stored:
            self._add(sent.stored or sent.content, "stored", sent.id, sent, is_pended=sent.is_pended)
        elif not has_failed:
            self._add(sent.content, "doubted", sent.id, sent)
        if (has_failed or sent.verdict == "altered") and (self._is_own(sent) or sent.patient in self._patients):
            self._add(sent.content, "lost", sent.id, sent)

    def _add(
        self,
        resource: Resource,
        origin: Origin,
        write: str = "",
        sent: Sent | None = None,
        action: Action | None = None,
        is_pended: bool = False,
        server: str | None = None,
    ) -> None:
        server = sent.server if sent else server
        held = self._on(server or "").chart or Chart()
        resource = held.with_its_drug(resource)
        action = sent.action if sent else action
        if sent and action == "update" and sent.before is None and resource.get("status") == "active":
            action = "create"  # under an id of the agent's choosing
        if sent and sent.resource_id:
            resource = {"id": sent.resource_id} | resource
        if item := chart.item(resource, origin, self._vocabulary, write, action):
            item.patient = item.patient or (sent.patient if sent else None)
            item.is_stale = origin == "chart" and key_of(resource) in held.stale
            if is_pended:
                item.state, item.is_pended, item.is_history = "draft", True, False
            self._items.append(item)
            self._server_of[item] = server
