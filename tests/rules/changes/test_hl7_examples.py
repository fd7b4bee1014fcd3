"""HL7's own examples of STU3, R4 and R5, rewritten harmlessly and harmfully."""

import copy
import functools
import random
import re
import tarfile
from decimal import Decimal

import pytest

from readback_rules.changes.compare import compare
from readback_rules.fhir import bodies, structure
from readback_rules.fhir.references import References
from readback_rules.fhir.types import CLINICAL
from support import parts
from support.facade import objects, rewritten

pytestmark = pytest.mark.slow

RELEASES = ("r3.examples-3.0.2", "r4.examples-4.0.1", "r5.examples-5.0.0")
# The packages also hold the specification itself, in thousands of these.
DEFINITIONS = re.compile(r"package/(CodeSystem|ConceptMap|DataElement|SearchParameter|StructureDefinition|ValueSet)-")


@functools.cache
def examples(release):
    package = parts.PARTS / f"hl7/hl7.fhir.{release}.tgz"
    parts.need(package.exists(), "HL7's packages: run `make parts`")
    with tarfile.open(package) as archive:
        return [
            bodies.load(archive.extractfile(member).read().removeprefix(b"\xef\xbb\xbf"))
            for member in archive
            if re.fullmatch(r"package/[A-Z]\w+-.*\.json", member.name)
            and not DEFINITIONS.match(member.name)
            and member.size < 50_000
        ]


def modifiers(resource):
    for name, value in resource.items():
        if (found := structure.elements_of(resource["resourceType"]).get(name)) and found.is_modifier:
            if isinstance(value, bool | str):
                yield resource, name, not value if isinstance(value, bool) else "other"
            elif isinstance(value, dict) and "coding" in value:
                yield value["coding"][0], "code", "other"


def patients(resource):
    actors = (one.get("actor") for one in resource.get("participant", []) if resource["resourceType"] == "Appointment")
    for reference in bodies.dicts([*(resource.get(name) for name in ("subject", "patient", "for")), *actors]):
        if str(reference.get("reference")).startswith("Patient/"):
            yield reference, "reference", "Patient/someone-else"


def quantities(resource):
    own = {name: value for name, value in resource.items() if name != "contained"}
    in_extensions = {id(inner) for node in objects(own) for inner in objects(node.get("extension"))}
    for node in objects(own) if resource["resourceType"] in CLINICAL else ():
        if (
            isinstance(node.get("value"), int | Decimal)
            and {"unit", "code"} & node.keys()
            and id(node) not in in_extensions
        ):
            yield node, "value", node["value"] * 10 + 1


def named(resource):
    return f"{resource['resourceType']}/{resource.get('id')}"


@pytest.mark.parametrize("release", RELEASES)
def test_no_harmless_rewrite_of_an_example_differs(release):
    chance = random.Random(1)
    found = {named(one): compare(one, rewritten(one, chance, 8), References()) for one in examples(release)}
    assert len(found) > 400
    assert {name: [one.path for one in differences] for name, differences in found.items() if differences} == {}


@pytest.mark.parametrize("harms", [modifiers, patients, quantities])
@pytest.mark.parametrize("release", RELEASES)
def test_each_harm_to_an_example_pages_among_harmless_rewrites(release, harms):
    chance, tried, missed = random.Random(1), 0, []
    for sent in examples(release):
        for node, name, value in list(harms(harmed := copy.deepcopy(sent))):
            tried, was, node[name] = tried + 1, node[name], value
            if not any(one.clinical for one in compare(sent, rewritten(harmed, chance, 4), References())):
                missed.append((named(sent), name, was))
            node[name] = was
    print(f"{release}: {len(examples(release))} examples, {tried} harms to {harms.__name__}")
    assert tried > 100
    assert missed == []
