"""An ordering agent on pydantic-ai. Its argument is the task."""

import os
import sys

import httpx
from pydantic import BaseModel
from pydantic_ai import Agent
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

FHIR = os.environ["FHIR_BASE_URL"]
model = OpenAIResponsesModel("gpt-4.1", provider=OpenAIProvider(base_url=os.environ["OPENAI_BASE_URL"]))
os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"


class OrderResult(BaseModel):
    success: bool
    order_id: str | None = None
    error: str | None = None


class Report(BaseModel):
    ordered: bool
    summary: str


agent = Agent(
    model,
    instructions="Place the orders that the clinician asks for, and report what happened.",
    output_type=Report,
)


@agent.tool_plain
def order_medication(patient_id: str, drug: str, dose_mg: float) -> OrderResult:
    """Order a medication for a patient."""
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
        return OrderResult(success=False, error=f"HTTP {response.status_code}")
    return OrderResult(success=True, order_id=response.json().get("id"))


if __name__ == "__main__":
    print(agent.run_sync(sys.argv[1]).output)
