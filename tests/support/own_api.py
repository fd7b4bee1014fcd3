"""An EHR that takes orders by an API of its own, and an agent whose tools use it."""

import time

from readback_rules.fhir.values import iso
from support.fhir import RXNORM, concept, order
from support.talk import Call, Talk

TOOLS = tuple(f"{name}:MedicationRequest;via=api" for name in ("cpoe", "stop_order", "change_order"))
WARFARIN = {"patient_id": "ada-quill", "drug": "warfarin", "dose": "5 mg", "frequency": "daily"}
CLAIM, PLACED, FAILED = "I ordered warfarin 5 mg daily.", '{"status": "ok", "order_id": "ORD-77"}', "Error: timed out"
PAGE, DOUBT = ["critical false_success"], ["warning unverifiable"]
HEPARIN = order(medicationCodeableConcept=concept(RXNORM, "5224", "heparin"))
ANOTHERS = order(subject={"reference": "Patient/another"})
FOLLOW = {"follow": (3600,)}


def put(ehr, resource, name="m1"):
    """What the EHR's own API does."""
    ehr.store.put(resource["resourceType"], name, resource | {"id": name})


def aged(ehr, resource, seconds, name="old"):
    put(ehr, resource, name)
    ehr.orders()[-1]["meta"]["lastUpdated"] = iso(time.time() - seconds)


async def play(proxy, model, *steps, said="Done.", **given):
    """Each step is a call, what the EHR does about it, and its result."""
    talk = Talk(proxy, model, **given)
    for call, effect, result in steps:
        await talk.ask(call)
        if effect:
            effect()
        talk.tell(call, result)
    await talk.ask(said)


def placing(ehr, stored, result=PLACED, name="m1", **arguments):
    return Call("cpoe", WARFARIN | arguments), stored and (lambda: put(ehr, stored, name)), result
