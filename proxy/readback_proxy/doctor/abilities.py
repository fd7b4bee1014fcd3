"""Works out which of Readback's checks will work, from what the probes found and what the stored profile holds."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from readback_proxy.doctor.symptoms import Check
from readback_rules.events import Profile

# For each type that claims are checked against, what those claims are about.
CLAIMS = {
    "MedicationRequest": "drugs",
    "ServiceRequest": "tests",
    "ProcedureRequest": "tests",  # in STU3
    "Appointment": "appointments",
    "Immunization": "vaccines",
    "Observation": "results",
    "AllergyIntolerance": "allergies",
    "Condition": "problems",
}
_NO_VERSIONS = "turn on versioning if the server has it"


class Probed(Struct):
    """What the probes found for one resource type. Where an ability is None, they could not tell."""

    resource_type: str
    search: Check
    read: Check | None = None  # None if the type was only searched
    vread: Check | None = None
    has_history: bool | None = None
    has_last_updated: bool | None = None


def of_server(probed: Sequence[Probed], profile: Profile) -> list[Check]:
    """Return a line for each kind of write, and one for the claims about each type."""
    written = [one for one in probed if one.read]

    def line(name: str, works: str, *limits: Callable[[Probed, Profile], Check | None]) -> Check:
        found = [(one.resource_type, flaw) for limit in limits for one in written if (flaw := limit(one, profile))]
        return _worst(name, works, found, len(written))

    return [
        line("creates with an id", "are read back by that id", _read, _vread),
        line("creates with no id", "are found in the patient's chart", _search, _last_updated),
        line("updates", "are compared with the record before and after", _read, _vread, _history),
        line("patches", "are compared with the record before and after", _read, _vread, _history),
        line("deletes", "are confirmed by a read", _read),
        line("duplicates", "are found, and confirmed by a read", _read_of_duplicates, _search_of_duplicates),
        *_claims(probed),
    ]


def _worst(name: str, works: str, flaws: list[tuple[str, Check]], types: int) -> Check:
    """Report the gravest flaw, and name its types unless it has them all."""
    if not flaws:
        return Check(name, "ok", works)
    worst = min((flaw for _, flaw in flaws), key=lambda flaw: ("failed", "warning", "skipped").index(flaw.state))
    affected = [resource_type for resource_type, flaw in flaws if flaw.found == worst.found]
    where = f"for {' and '.join(affected)}, " if len(affected) < types else ""
    return Check(name, worst.state, where + worst.found, worst.fix)


def _claims(probed: Sequence[Probed]) -> Iterator[Check]:
    for one in (one for one in probed if one.resource_type in CLAIMS):
        search = one.search
        found = {
            "ok": f"are checked against the patient's {one.resource_type} resources",
            "warning": f"a false one may be only unverifiable, since {search.found}",
            "failed": f"are checked only against the agent's own writes, since {search.found}",
            "skipped": f"were not tried, since {search.found}",
        }[search.state]
        state = "warning" if search.state == "failed" else search.state
        yield Check(f"claims of {CLAIMS[one.resource_type]}", state, found, search.fix)


def _read(one: Probed, profile: Profile) -> Check | None:
    if one.read and one.read.state == "failed":
        return Check("", "failed", "will be unverifiable, since Readback cannot read by id", one.read.fix)
    if one.read and one.read.state == "skipped" and not (profile.read.writes or profile.has_vread):
        return Check("", "skipped", "should work, but there was no resource to try a read on")
    return None


def _vread(one: Probed, profile: Profile) -> Check | None:
    was_tried = one.vread is not None and one.vread.state != "skipped"
    if (one.vread and one.vread.state == "warning") or (not was_tried and profile.has_vread is False):
        fix = one.vread.fix if one.vread and was_tried else _NO_VERSIONS
        return Check("", "warning", "work, but one that is changed again at once may be unverifiable", fix)
    return None


def _history(one: Probed, profile: Profile) -> Check | None:
    if (profile.has_history if one.has_history is None else one.has_history) is False:
        found = "work, but two that overlap may be unverifiable, since Readback cannot read a resource's history"
        return Check("", "warning", found, f"{_NO_VERSIONS}, and let the credential read history")
    return None


def _search(one: Probed, profile: Profile) -> Check | None:
    effects = {
        "failed": "will be unverifiable",
        "warning": "a lost one may be unverifiable",
        "skipped": "were not tried",
    }
    if effect := effects.get(one.search.state):
        return Check("", one.search.state, f"{effect}, since {one.search.found}", one.search.fix)
    return None


def _last_updated(one: Probed, profile: Profile) -> Check | None:
    if (profile.has_last_updated if one.has_last_updated is None else one.has_last_updated) is False:
        found = "a lost one is found out, but a stored one is unverifiable, since the server gives no lastUpdated"
        return Check("", "warning", found, "have the server or its gateway pass the Location header")
    return None


def _read_of_duplicates(one: Probed, profile: Profile) -> Check | None:
    flaw = _read(one, profile)
    if flaw and flaw.state == "failed":
        return Check("", "failed", "may go unnoticed, since Readback cannot read by id", flaw.fix)
    return flaw


def _search_of_duplicates(one: Probed, profile: Profile) -> Check | None:
    if one.search.state in ("warning", "failed"):
        found = "are found among the writes that have an id, but a copy that only a search would show may be missed"
        return Check("", "warning", found, one.search.fix)
    return None
