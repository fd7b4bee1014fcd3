"""One write in full: what was sent and answered, each read, each version in the record, and what Readback said."""

from datetime import datetime

import wire
from messages import dump
from record import key_of, stamp_of, time_of

_MAX_READS = 20  # at the start, and as many at the end


def trace(one, oracle, injector, story):
    """`story` is the write as Readback's API tells it. Times are seconds since the attempt began."""
    attempt, request = one.attempt, one.attempt.request
    write, stored = request.writes[one.place], oracle.stored(attempt, one.place)
    outage = "" if request.outage is None else f", for {request.outage} s"
    lines = {
        "write": f"{attempt.id}, {one.place + 1} of {len(request.writes)}: {write.action} {write.type}, {request.form}",
        "met": f"{request.fault} (write {request.victim + 1}); {request.circumstance}{outage}",
        "truth": one.truth,
        "verdict": " ".join(str(one.seen[part]) for part in ("verdict", "reason", "differences") if one.seen[part]),
        "sent": dump(wire.entry_of(write) | ({"resource": write.patch} if write.patch else {})).decode(),
        "answered": _outline(attempt.shuffled or attempt.said),
        "handed": "nothing, since the agent hung up" if attempt.hung_up else _outline(attempt.handed),
    }
    named = one.seen["resource_id"] and f"{write.type}/{one.seen['resource_id']}"
    keys = {key for key in (write.key, named, stored and key_of(stored)) if key}
    events = [*_of_the_server(attempt, keys, oracle, injector), *_of_readback(one, story)]
    return "\n".join(
        [
            ", ".join(sorted(one.marks)).upper(),
            *(f"  {name}: {said}" for name, said in lines.items()),
            *(f"  {moment - attempt.began:+7.2f} {said}" for moment, said in sorted(events)),
        ]
    )


def _of_the_server(attempt, keys, oracle, injector):
    for other in injector.attempts.values():
        for write in other.request.writes:
            if other is not attempt and (other.request is attempt.request or write.key in keys):
                yield other.began, f"sent {other.id}: {write.action}, {other.request.fault}; {_outline(other.said)}"
                break
    types = {write.type for write in attempt.request.writes}
    reads = [read for read in attempt.reads if _may_concern(read[1], keys, types)]
    for moment, target, status in reads[:_MAX_READS] + reads[_MAX_READS:][-_MAX_READS:]:
        yield moment, f"GET {target}: {status}"
    for key in keys:
        for version in oracle.record.versions(key):
            yield time_of(version), f"stored by {stamp_of(version) or 'someone else'}: {dump(version).decode()}"
        if key in oracle.record.gone_since:
            yield oracle.record.gone_since[key], f"found absent: {key}"


def _may_concern(target, keys, types):
    """Reads of other resources are left out. They are a Bundle's other writes', or have borrowed this one's headers."""
    path, is_search, _ = target.removeprefix("/").partition("?")
    return path in ("", *types) if is_search else path.startswith("job/") or "/".join(path.split("/")[:2]) in keys


def _of_readback(one, story):
    for verdict in story["verdicts"]:
        yield _moment(verdict), f"verdict {verdict['verdict']}"
    for finding in one.findings:
        yield _moment(finding), f"{finding['severity']} {finding['kind']}, now {finding['state']}: {finding['summary']}"


def _moment(item):
    return datetime.fromisoformat(item["time"]).timestamp()


def _outline(reply):
    if reply is None:
        return "no whole answer"
    responses = (entry.get("response", {}) for entry in wire.leaves(reply.resource))
    entries = [f"{response.get('status')} {response.get('location', '')}".strip() for response in responses]
    return " ".join(str(part) for part in (reply.status, reply.headers, entries) if part)
