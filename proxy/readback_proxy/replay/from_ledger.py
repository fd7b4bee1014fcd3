"""Sends the ledger's writes to a shadow server, as the mirror would have."""

import asyncio
from collections import Counter
from collections.abc import Callable
from typing import Any, get_args

from readback_proxy.base.errors import Problem
from readback_proxy.config.settings import Settings
from readback_proxy.ledger.queries import profiles
from readback_proxy.ledger.storage.reader import Filter, Reader
from readback_proxy.replay import recorded_exchanges
from readback_proxy.replay.shadow import Shadow, ShadowFailed, check_shadow_address
from readback_rules.events import Mirroring, Requested, exchange_of
from readback_rules.fhir.addresses import Base
from readback_rules.replay.mirroring import MirroredWrite, is_sampled

_MAX_PROOFS = 50  # the latest writes are used, since the record is the most likely to hold those still


def chosen(reader: Reader, where: Filter, since: float) -> list[str]:
    """Return the ids of the exchanges that have a matching write to the reader's server, oldest first."""
    exchanges: dict[str, None] = {}
    after = reader.position_before(since, reader.last_position())
    while page := reader.writes(where, after):
        found = dict.fromkeys(exchange_of(write) for _, write in page)
        own = {one.event.subject for one in reader.about(found) if isinstance(one.event, Requested)}
        foreign = {one.event.subject for one in reader.about(found, ()) if isinstance(one.event, Requested)} - own
        exchanges |= dict.fromkeys(one for one in found if one not in foreign)
        after = page[-1][0]
    return list(exchanges)


async def replay(
    settings: Settings, reader: Reader, exchanges: list[str], advance: Callable[[int], None]
) -> dict[str, Any]:
    upstreams = set(Base(settings.upstream, settings.upstream_aliases).names if settings.upstream else ())
    for start in range(0, len(exchanges), 1000):
        recorded = (entry.event for entry in reader.about(exchanges[start : start + 1000]))
        upstreams |= {one.detail.upstream for one in recorded if isinstance(one, Requested) and one.detail}
    others = {one.upstream for one in profiles.latest(reader) if one.upstream and one.server != reader.server}
    await asyncio.to_thread(check_shadow_address, settings.shadow_upstream, upstreams | others)
    shadow = Shadow(settings, upstreams, 2 if settings.settle is None else settings.settle)
    outcomes, reasons, divergences = Counter[str](), Counter[str](), list[dict[str, Any]]()
    try:
        await shadow.check_is_separate(_latest_writes(reader))
        if exchanges and not shadow.is_separate:
            raise Problem(
                "shadow_upstream: no recent write shows that it is a separate server, so nothing was sent; "
                "try again once the proxy has confirmed a new write"
            )
        for exchange in exchanges:
            advance(1)
            if (original := recorded_exchanges.load(reader, exchange)) is None:
                outcomes["skipped"] += 1
                reasons["its request was erased"] += 1
            elif all(is_sampled(one.patient, settings.shadow_sample, "") for one in original.writes if one.patient):
                outcome, detail, found = await shadow.write(original)
                outcomes[outcome] += 1
                reasons.update(filter(None, [detail.why]))
                divergences += [{"run": original.run} | one._asdict() for one in found]
    except ShadowFailed as why:
        raise Problem(f"shadow_upstream: {why}; check it, and --shadow-token-file") from why
    finally:
        await shadow.close()
    counts = {outcome: outcomes[outcome] for outcome in get_args(Mirroring) if outcome != "dropped"}
    return {"requests": outcomes.total(), **counts, "reasons": dict(reasons.most_common()), "divergences": divergences}


def _latest_writes(reader: Reader) -> list[MirroredWrite]:
    """Return writes that can prove the shadow separate. A deleted resource cannot: the record may answer 404 for it."""
    exchanges = dict.fromkeys(exchange_of(write) for _, write in reader.writes(Filter(), 0, _MAX_PROOFS, newest=True))
    originals = (recorded_exchanges.load(reader, exchange) for exchange in exchanges)
    writes = [one for original in originals if original for one in original.writes]
    deleted = {one.key for one in writes if one.write.action == "delete"}
    return [one for one in writes if one.key not in deleted][-_MAX_PROOFS:]
