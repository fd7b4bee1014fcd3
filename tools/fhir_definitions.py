"""Writes the tables in `readback_rules/fhir` from HL7's packages, which are CC0. `make definitions` runs it.

    python tools/fhir_definitions.py R4.tgz R5.tgz STU3.tgz TERMINOLOGY.tgz

The tables hold facts only, and `structure.py` describes their form. Which of the facts make an element clinical is
decided in `changes/elements.py`. Where releases disagree on an element's type or cardinality, the first package wins.
"""

import json
import re
import sys
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Package = dict[str, list[Json]]  # the resources of each type

TABLES = Path(__file__).parents[1] / "rules/readback_rules/fhir"
_NEEDED = re.compile(r"package/(StructureDefinition|CompartmentDefinition|SearchParameter|CodeSystem|NamingSystem)-")
_INHERITED = ("Element", "BackboneElement", "BackboneType", "Resource", "DomainResource")
_TEXTS = ("string", "markdown", "id")
_STU3_ROLES = {"id": "identifier", "who.focus": "subject", "id.version": "version"}
_TERMINOLOGY = "http://terminology.hl7.org/CodeSystem/"
_REASSIGNED_OIDS = "urn:oid:2.16.840.1.113883.4.642."  # FHIR numbered its own code systems anew in each release


@dataclass
class Facts:
    repeats: bool
    types: list[str] = field(default_factory=list)
    marks: set[str] = field(default_factory=set)
    role: str = ""

    def word(self, name: str) -> str:
        types = "" if self.types == ["string"] else f":{'|'.join(self.types)}"
        marks = f"={''.join(sorted(self.marks))}" if self.marks else ""
        return f"{name}{'*' * self.repeats}{types}{marks}{self.role and f'#{self.role}'}"


def read(path: str) -> Package:
    package: Package = defaultdict(list)
    with tarfile.open(path) as archive:
        for member in archive:
            if _NEEDED.match(member.name) and (content := archive.extractfile(member)):
                resource = json.loads(content.read().decode("utf-8-sig"))
                package[resource["resourceType"]].append(resource)
    return package


def structure(releases: list[Package]) -> str:
    parents = defaultdict[str, dict[str, Facts]](dict)
    for release in releases:
        of_patient = set(_patient_paths(release))
        for element in (one for definition in _types(release) for one in definition["snapshot"]["element"][1:]):
            if element.get("base", element)["path"].partition(".")[0] not in _INHERITED:
                parent, _, name = element["path"].rpartition(".")
                facts = parents[parent].setdefault(name, Facts(element["max"] not in ("0", "1")))
                facts.types = list(dict.fromkeys([*facts.types, *_types_of(element)]))
                facts.role = facts.role or _role(element)
                has = {"M": element.get("isModifier"), "S": element.get("isSummary"), "O": element.get("orderMeaning")}
                has["P"] = element["path"].removesuffix("[x]") in of_patient
                facts.marks |= {mark for mark, is_so in has.items() if is_so}
    lines = ([parent, *(facts.word(name) for name, facts in own.items())] for parent, own in sorted(parents.items()))
    return "".join(" ".join(line) + "\n" for line in lines)


def resource_types(releases: list[Package]) -> str:
    """Return a line for each resource type, with the first word of its category."""
    categories: dict[str, str] = {}
    for definition in (one for release in releases for one in _types(release) if one["kind"] == "resource"):
        named = [one["valueString"] for one in definition.get("extension", []) if one["url"].endswith("n-category")]
        mapped = [one["map"] for one in definition["snapshot"]["element"][0].get("mapping", []) if _is_w5(one)]
        if not definition["abstract"]:
            categories.setdefault(definition["id"], [*named, *mapped, "other"][0].partition(".")[0].lower())
    return "".join(f"{name} {category}\n" for name, category in sorted(categories.items()))


def code_systems(r4: Package, stu3: Package, terminology: Package) -> str:
    """Return a line for each code system that has other names: its URL, and then those names."""
    current = {system["url"] for system in r4["CodeSystem"]}
    urls = defaultdict[str, set[str]](set)  # of each other name
    for system in r4["CodeSystem"]:
        for identifier in system.get("identifier", []):
            urls[identifier["value"]].add(system["url"])
    for system in stu3["CodeSystem"]:
        if (moved := system["url"].replace("http://hl7.org/fhir/", _TERMINOLOGY)) in current:
            urls[system["url"]].add(moved)
    for naming in terminology["NamingSystem"]:
        ids = sorted(naming["uniqueId"], key=lambda one: not one.get("preferred"))
        uris = [one["value"] for one in ids if one["type"] == "uri"]
        oids = [f"urn:oid:{one['value']}" for one in ids if one["type"] == "oid"]
        for name in (*uris[1:], *oids) if uris and naming["status"] == "active" else ():
            urls[name] = urls[name] or {uris[0]}
    names = defaultdict[str, list[str]](list)
    for name, (url, *others) in sorted((name, sorted(found)) for name, found in urls.items()):
        is_usable = name.startswith(("urn:oid:", "http")) and not name.startswith(_REASSIGNED_OIDS) and " " not in name
        if is_usable and not others and name != url and name not in current and url not in urls.keys() - current:
            names[url].append(name)
    return "".join(f"{url} {' '.join(others)}\n" for url, others in sorted(names.items()) if " " not in url)


def _types(release: Package) -> Iterator[Json]:
    for definition in release["StructureDefinition"]:
        if definition["kind"] in ("resource", "complex-type") and definition.get("derivation") == "specialization":
            yield definition


def _types_of(element: Json) -> list[str]:
    """Return an element's types. A reference that can have only one type of target names it, as `Reference>Patient`."""
    if "contentReference" in element:
        return [element["contentReference"].partition("#")[2]]
    types = [
        one.get("code", "string").replace("http://hl7.org/fhirpath/System.String", "string") for one in element["type"]
    ]
    if types[0] in ("Element", "BackboneElement"):
        return [element["path"]]
    if element["path"].endswith("[x]"):
        return types
    targets = element["type"][0].get("targetProfile", [])
    targets = [targets] if isinstance(targets, str) else targets
    if types == ["Reference"] and len(targets) == 1:
        return [f"Reference>{targets[0].rpartition('/')[2]}"]
    return ["string" if one in _TEXTS else one for one in types]


def _is_w5(mapping: Json) -> bool:
    return bool(mapping["identity"] == "w5")


def _role(element: Json) -> str:
    """Return the element's place among FHIR's "five Ws", such as `what`, `subject` or `recorded`."""
    role: str = next((one["map"] for one in element.get("mapping", []) if _is_w5(one)), "")
    return _STU3_ROLES.get(role, role).rpartition(".")[2].removesuffix("[x]")


def _patient_paths(release: Package) -> Iterator[str]:
    """Yield the elements that put a resource in a patient's compartment."""
    [compartment] = [one for one in release["CompartmentDefinition"] if one["id"] == "patient"]
    wanted = {(one["code"], name) for one in compartment["resource"] for name in one.get("param", [])}
    for parameter in release["SearchParameter"]:
        for base in parameter.get("base", []):
            if (base, parameter["code"]) in wanted:
                yield from re.findall(rf"\b{base}(?:\.\w+\b(?!\())+", parameter.get("expression", ""))


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    r4, r5, stu3, terminology = map(read, sys.argv[1:])
    (TABLES / "structure.txt").write_text(structure([r4, r5, stu3]))
    (TABLES / "resource_types.txt").write_text(resource_types([r4, r5, stu3]))
    (TABLES / "code_systems.txt").write_text(code_systems(r4, stu3, terminology))
