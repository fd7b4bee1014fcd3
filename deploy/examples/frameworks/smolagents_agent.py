"""An ordering agent on smolagents, whose model writes code. Its argument is the task."""

import os
import sys

import httpx
from smolagents import CodeAgent, OpenAIModel, tool

FHIR = os.environ["FHIR_BASE_URL"]
model = OpenAIModel("gpt-4.1", api_base=os.environ["OPENAI_BASE_URL"])


@tool
def order_medication(patient_id: str, drug: str, dose_mg: float) -> dict:
    """Order a medication for a patient. The result has `success`, and either `order_id` or `error`.

    Args:
        patient_id: The id of the Patient resource.
        drug: The drug's name.
        dose_mg: The dose in milligrams.
    """
    order = {
        "resourceType": "MedicationRequest",
        "status": "active",
        "intent": "order",
        "subject": {"reference": f"Patient/{patient_id}"},
        "medicationCodeableConcept": {"text": drug},
        "dosageInstruction": [{"doseAndRate": [{"doseQuantity": {"value": dose_mg, "unit": "mg"}}]}],
    }
    response = httpx.post(f"{FHIR}/MedicationRequest", json=order, headers={"Content-Type": "application/fhir+json"})
    if response.is_error:
        return {"success": False, "error": f"HTTP {response.status_code}"}
    return {"success": True, "order_id": response.json().get("id")}


agent = CodeAgent(
    model=model,
    instructions="Place the orders that the clinician asks for, and report what happened.",
    tools=[order_medication],
)

if __name__ == "__main__":
    print(agent.run(sys.argv[1]))
