"""JSON as a confused agent or server might write it: FHIR's names, with anything at all under them."""

from decimal import Decimal

_NAMES = """resourceType id meta versionId lastUpdated status subject reference coding code system text display
value unit identifier dosageInstruction doseAndRate doseQuantity timing repeat period periodUnit contained
entry request response resource method url location type link relation op path
parameter part name priority intent doNotPerform from performer verificationStatus dayOfWeek low high
medicationCodeableConcept"""
_WORDS = """MedicationRequest Patient Bundle Parameters Patient/1 MedicationRequest/1 #a a 1 active POST PUT
PATCH DELETE transaction batch next add replace /status 201 d urn:uuid:1 2026-01-01T00:00:00Z .. $x"""

_LEAVES = (None, True, False, -1, 0, 3, Decimal("0.5"), "", *_WORDS.split())


def anything(chance, depth=3):
    shape = chance.randrange(3) if depth else 0
    if shape == 0:
        return chance.choice(_LEAVES)
    items = [anything(chance, depth - 1) for _ in range(chance.randrange(4))]
    return items if shape == 1 else {chance.choice(_NAMES.split()): item for item in items}


def garbled(chance, node):
    """The same JSON with one part of it replaced or added."""
    if not isinstance(node, dict | list) or not node or chance.random() < 0.15:
        return anything(chance)
    changed = node.copy()
    if isinstance(node, dict) and chance.random() < 0.2:
        return changed | {chance.choice(_NAMES.split()): anything(chance)}
    place = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
    changed[place] = garbled(chance, node[place])
    return changed
