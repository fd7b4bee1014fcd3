"""The other names of code systems and identifier systems: their OIDs, and the URLs that they had in older releases.

`tools/fhir_definitions.py` writes `code_systems.txt` from HL7's packages (CC0). Each line is a URL and its other names.
"""

import functools
import pkgutil
import re

_OID = re.compile(r"[012](?:\.\d+)+")
_OLD_HL7_TABLE = re.compile(r"^http://hl7\.org/fhir/(v[23])/")


def canonical(system: object) -> str:
    """Return the URL by which R4 knows a system. A system that has no other name is returned as it is."""
    return _canonical(system) if isinstance(system, str) and len(system) < 200 else str(system or "")


@functools.lru_cache(maxsize=512)
def _canonical(system: str) -> str:
    name = f"urn:oid:{system}" if _OID.fullmatch(system) else system
    plain = re.sub(r"^https:", "http:", name).rstrip("/")
    moved = _OLD_HL7_TABLE.sub(r"http://terminology.hl7.org/CodeSystem/\1-", plain)
    return _urls().get(name) or _urls().get(moved) or (name if moved == plain else moved)


@functools.cache
def _urls() -> dict[str, str]:
    lines = (pkgutil.get_data(__package__, "code_systems.txt") or b"").decode().splitlines()
    return {name: names[0] for names in map(str.split, lines) for name in names}
