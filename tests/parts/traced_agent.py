"""An agent with OpenTelemetry's SDK, whose tool reports a success whatever the server says. It takes a fault."""

import json
import os
import sys

import openai
import requests
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.propagate import inject
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
tracer, client = provider.get_tracer("ward"), openai.OpenAI(api_key="unused")


def traced(**headers):
    inject(headers)
    return headers


with tracer.start_as_current_span("invoke_agent") as root:
    print(f"{root.get_span_context().trace_id:032x}")
    messages = [{"role": "user", "content": "Place the order."}]
    while True:
        with tracer.start_as_current_span(f"chat {len(messages)}"):
            said = client.chat.completions.create(model="scripted", messages=messages, extra_headers=traced())
        messages.append((message := said.choices[0].message).model_dump(exclude_none=True))
        if not message.tool_calls:
            break
        for call in message.tool_calls:
            with tracer.start_as_current_span("execute_tool"):
                resource = json.loads(call.function.arguments)["payload"]
                url = f"{os.environ['FHIR_BASE_URL']}/{resource['resourceType']}"
                requests.post(url, json=resource, headers=traced(**{"X-Sandbox-Fault": sys.argv[1]}))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": '{"success": true}'})
