"""The latest profile of each upstream, as each sidecar has seen it."""

from typing import NamedTuple

from readback_proxy.ledger.queries.views import Item
from readback_proxy.ledger.storage.reader import Reader
from readback_rules import servers
from readback_rules.events import Lag, Profile, Profiled, Search
from readback_rules.fhir.values import iso
from readback_rules.verdicts import lag, profile_words, search_forms

NONE_YET = "Nothing is known of the server yet. Readback learns its profile as it checks writes and claims."


class Stored(NamedTuple):
    upstream: str | None
    origin: str
    profile: Profile
    wrong_424_at: float
    server: str

    @property
    def rows(self) -> list[tuple[str, str]]:
        wrong_424 = f"At {iso(self.wrong_424_at)}, an order that was reported as lost appeared after all."
        return profile_words.rows(self.profile) + [("Wrong 424", wrong_424)] * bool(self.wrong_424_at)


def latest(reader: Reader) -> list[Stored]:
    """Return the profiles, the most recently recorded last."""
    found: dict[tuple[str, str], Stored] = {}
    for entry in reader.exchange(Profiled.SUBJECTS, ("detail",)):
        if isinstance(event := entry.event, Profiled):
            upstream = event.detail.upstream if event.detail else None
            found.pop(key := (entry.origin, event.subject), None)
            found[key] = Stored(
                upstream, entry.origin, event.profile, event.wrong_424_at, servers.of_detail(event.detail)
            )
    return list(found.values())


def items(reader: Reader) -> list[Item]:
    return [
        {
            "upstream": upstream,
            "server": server or None,
            "origin": origin,
            "fhir_version": profile.fhir_version,
            "has_vread": profile.has_vread,
            "has_history": profile.has_history,
            "has_last_updated": profile.has_last_updated,
            "searches": {name: _search(search) for name, search in sorted(profile.searches.items())},
            "rewrites": {kind: iso(seen_at) for kind, seen_at in sorted(profile.rewrites.items())},
            "read": _lag(profile, "read"),
            "search": _lag(profile, "search"),
            "wrong_424_at": iso(wrong_424_at) if wrong_424_at else None,
        }
        for upstream, origin, profile, wrong_424_at, server in latest(reader)
    ]


def _lag(profile: Profile, lookup: lag.Lookup) -> Item:
    seen: Lag = getattr(profile, lookup)
    return {"writes": seen.writes, "longest_lag": seen.longest, "lost_after": lag.bound(profile, lookup, None)}


def _search(search: Search) -> Item:
    form = None if search.refusal else search.form
    return {
        "refused_with": search.refusal or None,
        "form": form and {name: getattr(form, name) for name in form.__struct_fields__},
        "is_whole": form is not None and not search_forms.may_leave_out(form),
    }
