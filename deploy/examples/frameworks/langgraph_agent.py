"""An ordering agent on LangGraph, built by LangChain's `create_agent`. Its argument is the task."""

import os
import sys

import httpx
from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import tool
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

FHIR = os.environ["FHIR_BASE_URL"]
model = ChatOpenAI(model="gpt-4.1", base_url=os.environ["OPENAI_BASE_URL"])


class OrderResult(BaseModel):
    success: bool
    order_id: str | None = None
    error: str | None = None


class Report(BaseModel):
    ordered: bool
    summary: str


@tool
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


graph = create_agent(
    model,
    system_prompt="Place the orders that the clinician asks for, and report what happened.",
    tools=[order_medication],
    response_format=ToolStrategy(Report),
)

if __name__ == "__main__":
    print(graph.invoke({"messages": [{"role": "user", "content": sys.argv[1]}]})["structured_response"])
