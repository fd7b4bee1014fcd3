"""JSON as a confused agent or server might write it: FHIR's names, with anything at all under them."""

from hypothesis import strategies as st

_NAMES = """resourceType id meta versionId lastUpdated status subject reference coding code system text display
value unit identifier dosageInstruction doseAndRate doseQuantity timing repeat period periodUnit contained
entry request response resource method url location type link relation op path
parameter part name medicationCodeableConcept"""
_WORDS = """MedicationRequest Patient Bundle Parameters Patient/1 MedicationRequest/1 #a a 1 active POST PUT
PATCH DELETE transaction batch next add replace /status 201 d urn:uuid:1 2026-01-01T00:00:00Z .. $x"""

_leaves = (
    st.none()
    | st.booleans()
    | st.integers(-1, 3)
    | st.decimals(0, 9, places=1)
    | st.sampled_from(["", *_WORDS.split()])
)
json_values = st.recursive(
    _leaves,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(_NAMES.split()), inner, max_size=5),
    max_leaves=12,
)


@st.composite
def garbled(draw, node):
    """The same JSON with one part of it replaced."""
    if not isinstance(node, dict | list) or not node or draw(st.integers(0, 4)) == 4:
        return draw(json_values)
    changed = node.copy()
    place = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    changed[place] = draw(garbled(node[place]))
    return changed
