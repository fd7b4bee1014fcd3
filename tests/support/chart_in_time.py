"""One patient's chart and the rules that follow its orders, on a clock that the test moves."""

import copy
import itertools
from collections import defaultdict
from datetime import UTC, datetime
from urllib.parse import parse_qsl

from readback_proxy.config.vocabulary import vocabulary
from readback_rules import events
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base
from readback_rules.fhir.values import timestamp
from readback_rules.fhir.writes import Write
from readback_rules.findings import of_orders
from readback_rules.findings.finding import Policy
from readback_rules.following import candidates, deciding, observing, placing, times
from readback_rules.following.order import StandingFinding, fold
from readback_rules.verdicts.case import Judgement, PriorState, Reply, of_no_write
from readback_rules.verdicts.reading import last_updated

BASE = Base("https://fhir.example.org/r4")
USUAL = times.FollowTimes(30, (900, 7200, 86400), 14400, (300, 3600))
START = 1_800_000_000.25


class ChartInTime:
    """`lacks` names what the server does not have: versions, dates, history or search."""

    def __init__(self, lacks=()):
        self.now, self.lacks, self.reads = START, lacks, []
        self.unlisted, self.stale, self.stale_in_search, self.status = set(), set(), set(), 200
        self.versions, self.entries, self.agent_writes = defaultdict(list), [], []
        self._numbers = itertools.count(1)

    def put(self, resource, **changes):
        """Store a version as someone other than the agent. Return it as the server shows it."""
        resource = copy.deepcopy(resource) | changes
        resource.setdefault("id", f"r{next(self._numbers)}")
        versions = self.versions[resource["id"]]
        resource["meta"] = {} if "versions" in self.lacks else {"versionId": str(len(versions) + 1)}
        if "dates" not in self.lacks:
            resource["meta"]["lastUpdated"] = datetime.fromtimestamp(self.now, UTC).isoformat()
        versions.append(resource := bodies.load(bodies.dump(resource)))
        return resource

    def delete(self, resource):
        self.versions[resource["id"]].append(None)

    def place(self, resource, of=None, **changes):
        """The agent creates an order, or updates one. `of` is the order that the update changes."""
        before = self.versions[resource["id"]][-1] if "id" in resource else None
        stored, write = self.put(resource, **changes), f"w{len(self.agent_writes)}"
        case, judgement = of_no_write(BASE, self.now), Judgement("confirmed", stored=stored)
        action, kind = "update" if before else "create", stored["resourceType"]
        case.write = Write(action=action, resource_type=kind, resource=resource | changes)
        case.prior_state = before and PriorState([before])
        self.agent_writes.append(
            observing.AgentWrite(write, action, f"{kind}/{stored['id']}", self.now, "confirmed", stored)
        )
        facts = {"told": "success", "action": action, "resource_type": kind, "seconds": 0, "reads": 1}
        self._append(events.Judged(subject=write, verdict="confirmed", body=bodies.dump(stored), **facts))
        if placing.is_about_an_order(case, judgement):
            detail = events.RequestDetail(upstream=BASE.url, proxy="", target="", headers={})
            request = events.Requested(subject=write, method="POST", credentialed=False, detail=detail)
            event = placing.of_write(write, case, judgement, request, "")
            event = placing.as_a_change(event, of, stored) if of else event
            event.due = placing.first_look(event, USUAL)
            self._append(event)
        return stored

    def wait(self, seconds):
        """Make each look that falls due meanwhile."""
        end = self.now + seconds
        while (due := min((one.due for one in self.orders if one.due), default=end + 1)) <= end:
            self.now = max(due, self.now)
            self._look()
        self.now = end

    @property
    def orders(self):
        subjects = dict.fromkeys(entry.event.subject for entry in self.entries)
        found = list(filter(None, (fold(e for e in self.entries if e.event.subject == one) for one in subjects)))
        for order in found:
            raised = [e for e in self.entries if isinstance(e.event, events.Raised) and e.event.write == order.id]
            order.kinds = {entry.event.kind for entry in raised if entry.position > order.changed_at}
            order.findings = [StandingFinding(e.event, e.time) for e in raised if not self._is_cleared(e.event)]
        return found

    @property
    def outcomes(self):
        return [order.outcome for order in self.orders]

    @property
    def findings(self):
        raised = (entry.event for entry in self.entries if isinstance(entry.event, events.Raised))
        return [f"{'resolved' if self._is_cleared(one) else one.severity} {one.kind}" for one in raised]

    def _is_cleared(self, raised):
        return any(isinstance(e.event, events.Cleared) and e.event.subject == raised.subject for e in self.entries)

    def _append(self, event):
        self.entries.append(events.Entry(len(self.entries), self.now, event, ""))

    def _look(self):
        orders = [order for order in self.orders if order.due]
        due = [order for order in orders if times.is_time(order, USUAL, self.now)]
        chart, reply = observing.Chart(now=self.now), None
        if to_read := list(filter(deciding.needs_a_read, due)):
            steps = candidates.read_chart(of_no_write(BASE, self.now), to_read)
            try:
                while True:
                    reply = self._reply(steps.send(reply).target.removeprefix(f"{BASE.path}/"))
            except StopIteration as end:
                chart = end.value
        chart.vocabulary = vocabulary()
        chart.taken = {order.key for order in self.orders}
        keys = deciding.in_question(to_read, chart, USUAL)
        chart.agent_writes = [write for write in self.agent_writes if write.key in keys]
        decisions = deciding.decide(orders, {order.id for order in due}, chart, USUAL)
        for event in of_orders.events_of(decisions, self.now, USUAL, Policy()):
            self._append(event)

    def _reply(self, target):
        self.reads.append(target)
        path, _, query = target.partition("?")
        _, *route = path.split("/")
        status, content = self.status, {"resourceType": "OperationOutcome"}
        if status != 200 or ("history" if len(route) > 1 else "" if route else "search") in self.lacks:
            status = 400 if status == 200 else status
        elif len(route) == 1:
            status, content = (200, shown) if (shown := self._shown(route[0])) else (410, content)
        else:
            asked = dict(parse_qsl(query))
            wanted = [name for name in self.versions if asked.get("_id", name) == name]
            listed = [self._shown(name, self.stale_in_search) for name in wanted if name not in self.unlisted]
            since = timestamp(asked.get("_lastUpdated", "").removeprefix("ge")) or 0
            listed = [one for one in listed if (last_updated(one) or since) >= since]
            found = self.versions[route[0]][::-1] if route else listed
            content = {"resourceType": "Bundle", "entry": [{"resource": one} for one in found if one]}
        return Reply(status=status, headers={"content-type": "application/fhir+json"}, body=bodies.dump(content))

    def _shown(self, name, stale=()):
        return self.versions[name][-2 if name in self.stale or name in stale else -1]
