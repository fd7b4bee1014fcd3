"""Checks, replayed from recorded exchanges: a request, its answer, and the reply to each command of its check."""

from collections import defaultdict
from decimal import Decimal

import msgspec
import pytest

from readback_rules.events import Profile
from readback_rules.fhir import bodies
from readback_rules.fhir.addresses import Base
from readback_rules.findings import of_writes
from readback_rules.findings.finding import Policy
from readback_rules.verdicts import check
from readback_rules.verdicts.case import Case, ConcurrentWrite, Owner, Reply
from support import frozen

# The exchanges are those of these tests. The ones in `checks` run a proxy and a FHIR server on loopback.
SOURCES = (
    "rules/verdicts/test_races.py",
    "checks/test_verdicts.py",
    "checks/test_lookalikes.py",
    "checks/test_concurrent_writes.py",
)
_RESULTS = {"Read": Reply, "Attribute": bool, "FindOwner": Owner | None, "FindConcurrent": list[ConcurrentWrite]}
_UNRECORDED = {"Read": Reply(failure="was not recorded"), "FindOwner": None, "FindConcurrent": []}


def results():
    for exchange in frozen.read("exchanges"):
        case, judgement = _replay(exchange)
        findings = of_writes.for_verdict(case, judgement, "write", Policy())
        yield {
            "id": exchange["id"],
            "verdict": judgement.verdict,
            "reason": judgement.reason,
            "final": judgement.final,
            "differences": judgement.differences,
            "findings": [[found.kind, found.severity, found.layer, found.summary] for found in findings],
        }


def record_exchanges():
    recorder = _Recorder()
    assert pytest.main(["-q", *(str(frozen.FOLDER.parents[1] / source) for source in SOURCES)], [recorder]) == 0
    return recorder.exchanges.values()


def _replay(exchange):
    """Replies are found by their command, so a check may change the order in which it asks."""
    case, replies = _decoded(exchange["case"], Case), defaultdict(list)
    case.profile = Profile(has_last_updated=True)  # as these servers have; until that is known, a search reads more
    for kind, subject, result in exchange["replies"]:
        if kind == "Read":
            reply = _decoded({name: value for name, value in result.items() if name != "body"}, Reply)
            result = msgspec.structs.replace(reply, body=result.get("body", "").encode("latin-1"))
        replies[kind, subject].append(result if kind == "Read" else _decoded(result, _RESULTS[kind]))
    steps, result = check.read_back(case, exchange["settled"]), None
    try:
        while True:
            command = _named(steps.send(result))
            waiting = replies[command] or [_UNRECORDED[command[0]]]
            result = waiting.pop(0) if len(waiting) > 1 else waiting[0]
    except StopIteration as end:
        return case, end.value


class _Recorder:
    """A pytest plugin. Of exchanges with the same action, commands and judgement, it keeps the first."""

    def __init__(self):
        self.exchanges = {}

    @pytest.fixture(autouse=True)
    def recording(self, request, monkeypatch):
        observe = check._observe

        def recorded_observe(case, settled):
            exchange = {"id": request.node.name, "settled": settled, "case": _plain(case), "replies": []}
            steps, result = observe(case, settled), None
            while True:
                try:
                    command = steps.send(result)
                except Exception as end:
                    ended.append(exchange)
                    if isinstance(end, StopIteration):
                        return end.value
                    raise
                result = yield command
                exchange["replies"].append([*_named(command), _plain(result)])

        ended = []
        with monkeypatch.context() as patch:
            patch.setattr(check, "_observe", recorded_observe)
            yield
        for exchange in ended:
            self._keep(exchange)

    def _keep(self, exchange):
        case, judgement = _replay(exchange)
        commands = frozenset(kind for kind, _, _ in exchange["replies"])
        paths = tuple(difference.path for difference in judgement.differences)
        reason = "".join(letter for letter in judgement.reason if not letter.isdigit())
        kind = case.write.action, bool(case.write.condition), commands, judgement.verdict, reason, paths
        if kind not in self.exchanges and len(bodies.dump(exchange)) < 10_000:
            self.exchanges[kind] = exchange | {"id": f"{len(self.exchanges) + 1} {exchange['id']}"}


def _named(command):
    return type(command).__name__, msgspec.structs.astuple(command)[0]


def _plain(value):
    """As JSON that a person can read, without the fields that have their default."""
    if isinstance(value, msgspec.Struct):
        given = ((field, getattr(value, field.name)) for field in msgspec.structs.fields(value))
        return {field.encode_name: _plain(part) for field, part in given if part != field.default}
    if isinstance(value, list):
        return [_plain(part) for part in value]
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, Base):
        return value.names
    return value.decode("latin-1") if isinstance(value, bytes) else value


def _decoded(plain, kind):
    decoder = msgspec.json.Decoder(kind, float_hook=Decimal, dec_hook=lambda _, names: Base(names[0], names[1:]))
    return decoder.decode(bodies.dump(plain))
