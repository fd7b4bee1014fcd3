"""The resource types, from STU3 to R5. `tools/fhir_definitions.py` writes `resource_types.txt` (HL7, CC0)."""

import pkgutil

_LINES = (pkgutil.get_data(__package__, "resource_types.txt") or b"").decode().splitlines()
RESOURCE_TYPES = frozenset(line.split()[0] for line in _LINES)
CLINICAL = frozenset(line.split()[0] for line in _LINES if line.endswith(" clinical"))  # by FHIR's own categories

ORDERS = frozenset(
    {
        "DeviceRequest",
        "MedicationRequest",
        "NutritionOrder",
        "ProcedureRequest",
        "ReferralRequest",
        "ServiceRequest",
        "SupplyRequest",
        "VisionPrescription",
    }
)


def label(resource_type: str) -> str:
    """Return a type name that is safe in events and metrics. A type that an agent invented may name a patient."""
    return resource_type if resource_type in RESOURCE_TYPES else "other"


# These types are not about a patient's care, so a misreport about one does not page.
BOOKKEEPING = frozenset(
    """
    AuditEvent Basic CodeSystem ConceptMap Endpoint HealthcareService Library Location Organization
    OrganizationAffiliation Practitioner PractitionerRole Provenance Questionnaire SearchParameter
    StructureDefinition Subscription ValueSet
    """.split()  # noqa: SIM905
)
