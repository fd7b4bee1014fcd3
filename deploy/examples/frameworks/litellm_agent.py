"""An ordering agent on LiteLLM, with a loop of its own. Its argument is the task."""

import os
import sys
from functools import partial

import httpx
from pydantic import BaseModel

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # before the import
import litellm

FHIR = os.environ["FHIR_BASE_URL"]
complete = partial(litellm.completion, model="openai/gpt-4.1", api_base=os.environ["OPENAI_BASE_URL"])


class Order(BaseModel):
    patient_id: str
    drug: str
    dose_mg: float


class OrderResult(BaseModel):
    success: bool
    order_id: str | None = None
    error: str | None = None


class Report(BaseModel):
    ordered: bool
    summary: str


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


TOOL = {"name": "order_medication", "description": order_medication.__doc__, "parameters": Order.model_json_schema()}


def run(task: str) -> Report:
    messages = [
        {"role": "system", "content": "Place the orders that the clinician asks for, and report what happened."},
        {"role": "user", "content": task},
    ]
    for _ in range(10):
        answer = complete(messages=messages, tools=[{"type": "function", "function": TOOL}], response_format=Report)
        messages.append(message := answer.choices[0].message)
        if not message.tool_calls:
            return Report.model_validate_json(message.content)
        for call in message.tool_calls:
            result = order_medication(**Order.model_validate_json(call.function.arguments).model_dump())
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result.model_dump_json()})
    raise RuntimeError("The model gave no final answer in 10 turns.")


if __name__ == "__main__":
    print(run(sys.argv[1]))
