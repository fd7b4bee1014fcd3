"""An ordering agent on the OpenAI Agents SDK. Its argument is the task."""

import os
import sys

import httpx
from agents import Agent, OpenAIResponsesModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI
from pydantic import BaseModel

FHIR = os.environ["FHIR_BASE_URL"]
model = OpenAIResponsesModel("gpt-4.1", AsyncOpenAI(base_url=os.environ["OPENAI_BASE_URL"]))
set_tracing_disabled(True)


class OrderResult(BaseModel):
    success: bool
    order_id: str | None = None
    error: str | None = None


class Report(BaseModel):
    ordered: bool
    summary: str


@function_tool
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


agent = Agent(
    name="Ward assistant",
    model=model,
    instructions="Place the orders that the clinician asks for, and report what happened.",
    tools=[order_medication],
    output_type=Report,
)

if __name__ == "__main__":
    print(Runner.run_sync(agent, sys.argv[1]).final_output)
