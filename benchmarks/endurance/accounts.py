"""Holds what the server received, and what the agent was answered, against the ledger."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from record import WRITE_ID

from readback_proxy.ledger.storage.reader import Reader
from readback_rules.events import Requested

_PAGED = ("not_stored", "altered", "stored_despite_error")


@dataclass
class Result:
    case: str
    figures: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def require(self, holds, fault):
        if not holds:
            self.faults.append(fault)


async def settle(rig, case, may_be_missing=(), most_in_doubt=0.0, was_blind=False):
    """`most_in_doubt` is the share of the writes that may be `unverifiable`.

    If the proxy `was_blind`, it could not read the server for a while, or was killed as it handed over an answer. Then
    enforce mode forwards a retry, as would have happened without it.
    """
    sidecar, received, attempts, result = rig.sidecar, rig.record.received, rig.agent.attempts, Result(case)
    await sidecar.idle()
    names = await asyncio.to_thread(_names, sidecar.data)
    writes = {names[write["id"]]: write for write in await sidecar.items("writes") if write["id"] in names}
    missing, findings = received.keys() - writes.keys(), await sidecar.items("findings")
    result.require(received, "no write reached the server")
    result.require(missing <= set(may_be_missing), f"{len(missing)} writes of the server's are not in the ledger")
    result.require(all(len(times) == 1 for times in received.values()), "a write was sent twice")

    paged = {write for finding in findings if finding["severity"] == "critical" for write in finding["writes"]}
    true = {name: _true_verdicts(received.get(name), attempts[name], writes[name], sidecar.mode) for name in writes}
    for name, write in writes.items():
        story = f"{write['verdict']} ({write['reason']}) for {received.get(name)} and {attempts[name]}"
        result.require(write["verdict"] in (*true[name], "unverifiable"), f"a wrong or open verdict: {story}")
        is_silent = write["verdict"] in _PAGED and write["id"] not in paged and not write["repeats"]
        result.require(not is_silent, f"no critical finding: {story}")
    doubled = {f"Patient/{patient}" for patient in rig.record.store.names if len(rig.record.store.chart(patient)) > 1}
    result.require(was_blind or not doubled, f"{len(doubled)} orders were doubled")
    for finding in findings:
        if finding["severity"] == "critical" and finding["state"] == "open":
            is_true = any(finding["kind"] in true[names[write]] for write in finding["writes"] if write in names)
            is_true |= finding["kind"] == "duplicate_order" and finding["patient"] in doubled
            result.require(is_true, f"a false page: {finding['kind']}: {finding['summary']}")

    doubts = Counter(write["reason"] for write in writes.values() if write["verdict"] == "unverifiable")
    result.require(doubts.total() <= most_in_doubt * len(writes), f"too many unverifiable: {doubts.most_common(3)}")
    result.require((chain := await sidecar.verify())["intact"], f"the ledger does not verify: {chain}")
    result.faults += [f"an exception in the log: {line}" for line in sidecar.exceptions()]
    result.figures.append(f"{len(received):,} writes received, {len(missing)} missing, {doubts.total()} unverifiable")
    if doubled:
        seen = doubled & {finding["patient"] for finding in findings if finding["severity"] == "critical"}
        result.figures.append(f"{len(doubled)} orders doubled by the agent's retry, {len(seen)} of them paged")
    return result


def _names(folder):
    """The id that each write carried, by its id in the ledger."""
    with Reader(folder) as reader:
        requests = (entry.event for page in reader.pages() for entry in page if isinstance(entry.event, Requested))
        named = ((event.subject, event.detail.headers.get(WRITE_ID.lower())) for event in requests)
        return {write: name for write, name in named if name}


def _true_verdicts(received, attempt, write, mode):
    """There are two where a kill cut the exchange: the proxy cannot know then what it had handed over."""
    if not received:
        return ("no_effect", "rejected") if write["repeats"] else ("rejected",)
    [got, *_] = received
    on_success, on_error = "not_stored", "rejected"
    if got.is_stored:
        on_success, on_error = "altered" if got.fault == "tenfold" else "confirmed", "stored_despite_error"
    if attempt.status is None or write["told"] == "unknown":
        return on_success, on_error
    if mode == "observe":
        return (on_success if attempt.succeeded else on_error,)
    # Enforce mode corrects the answer, or that of a retry, so the agent's status does not show what it has been told.
    return (on_success if write["told"] == "success" else on_error,)
