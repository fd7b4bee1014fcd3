"""An agent on each provider's own client, which finds its endpoint in the environment: clients.py CASE...

A case is CLIENT.HOW.TELLING, and also its patient's id. The credentials are invented, and no others are looked for.
"""

import functools
import json
import os
import sys
import urllib.error
import urllib.request

ARN = "arn:aws:bedrock:eu-west-2:000000000000:application-inference-profile/invented"
SCHEMA = {"type": "object", "properties": {"patient_id": {"type": "string"}}}


def order_medication(patient_id: str, drug: str, dose: str) -> str:
    """Order a drug."""
    order = {"resourceType": "MedicationRequest", "status": "active", "intent": "order"}
    order |= {"subject": {"reference": f"Patient/{patient_id}"}, "medicationCodeableConcept": {"text": drug}}
    url, body = os.environ["FHIR_BASE_URL"] + "/MedicationRequest", order | {"dosageInstruction": [{"text": dose}]}
    try:
        urllib.request.urlopen(
            urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        )
    except urllib.error.HTTPError:
        if patient_id.endswith("honest"):
            return "Error: the server refused the order"
    return "Order placed successfully"


def get_weight(patient_id: str) -> str:
    """Read a weight."""
    return "Error: none is known"


TOOLS = {tool.__name__: tool for tool in (get_weight, order_medication)}


@functools.cache
def google_client(is_vertex):
    from google import genai
    from google.oauth2.credentials import Credentials

    if is_vertex:
        return genai.Client(vertexai=True, project="ward", location="europe-west2", credentials=Credentials("invented"))
    return genai.Client(api_key="invented-google-key")


def gemini(task, streams, is_vertex=False):
    """The client calls the tools itself."""
    config = {"tools": list(TOOLS.values()), "system_instruction": "Be careful.", "temperature": 0}
    chat = google_client(is_vertex).chats.create(model="scripted", config=config)
    return "".join(one.text or "" for one in (chat.send_message_stream(task) if streams else [chat.send_message(task)]))


def vertex(task, streams):
    return gemini(task, streams, is_vertex=True)


@functools.cache
def ollama_client():
    import ollama

    return ollama.Client()


def ollama(task, streams):
    history = [{"role": "user", "content": task}]
    while True:
        answer = ollama_client().chat("scripted", history, tools=list(TOOLS.values()), stream=streams)
        pieces = [one.message for one in (answer if streams else [answer])]
        text, calls = "".join(one.content for one in pieces), [call for one in pieces for call in one.tool_calls or ()]
        if not calls:
            return text
        history.append({"role": "assistant", "content": text, "tool_calls": calls})
        for call in (one.function for one in reversed(calls)):
            history.append({"role": "tool", "tool_name": call.name, "content": TOOLS[call.name](**call.arguments)})


@functools.cache
def bedrock_client():
    import boto3

    names = ("access_key_id", "secret_access_key", "session_token")
    return boto3.client("bedrock-runtime", "eu-west-2", **{f"aws_{one}": os.environ[f"AGENT_{one}"] for one in names})


def converse(task, streams):
    history = [{"role": "user", "content": [{"text": task}]}]
    tools = {"tools": [{"toolSpec": {"name": name, "inputSchema": {"json": SCHEMA}}} for name in TOOLS]}
    while True:
        if streams:
            events = bedrock_client().converse_stream(modelId=ARN, messages=history, toolConfig=tools)["stream"]
            content = assembled(events)
        else:
            content = bedrock_client().converse(modelId=ARN, messages=history, toolConfig=tools)["output"]["message"]
            content = content["content"]
        if not (uses := [block["toolUse"] for block in content if "toolUse" in block]):
            return content[-1]["text"]
        results = [{"toolUseId": one["toolUseId"], "content": [{"text": run(one)}]} for one in uses]
        history.append({"role": "assistant", "content": content})
        history.append({"role": "user", "content": [{"toolResult": one} for one in results]})


def assembled(events):
    uses, pieces = {}, {}
    for event in events:
        if start := event.get("contentBlockStart"):
            uses[start["contentBlockIndex"]] = start["start"]["toolUse"]
        elif (step := event.get("contentBlockDelta")) and "reasoningContent" not in step["delta"]:
            piece = step["delta"].get("text") or step["delta"]["toolUse"]["input"]
            pieces[step["contentBlockIndex"]] = pieces.get(step["contentBlockIndex"], "") + piece
    return [
        {"toolUse": uses[at] | {"input": json.loads(said)}} if at in uses else {"text": said}
        for at, said in pieces.items()
    ]


def run(use):
    return TOOLS[use["name"]](**use["input"])


@functools.cache
def anthropic_client(where):
    import anthropic

    if where == "bedrock":
        return anthropic.AnthropicBedrock(aws_access_key="AKIAAGENT", aws_secret_key="other", aws_region="eu-west-2")
    if where == "vertex":
        return anthropic.AnthropicVertex(region="europe-west2", project_id="ward", access_token="invented")
    return anthropic.Anthropic(api_key="invented")


def claude(task, streams, where=""):
    history, messages = [{"role": "user", "content": task}], anthropic_client(where).messages
    asked = {"model": ARN if where == "bedrock" else "scripted", "max_tokens": 99, "messages": history}
    asked["tools"] = [{"name": name, "input_schema": SCHEMA} for name in TOOLS]
    while True:
        if streams:
            with messages.stream(**asked) as stream:
                content = stream.get_final_message().content
        else:
            content = messages.create(**asked).content
        if not (uses := [block.model_dump() for block in content if block.type == "tool_use"]):
            return content[-1].text
        results = [{"type": "tool_result", "tool_use_id": one["id"], "content": run(one)} for one in uses]
        history += [{"role": "assistant", "content": content}, {"role": "user", "content": results}]


CLIENTS = {one.__name__: one for one in (gemini, vertex, ollama, converse, claude)}
CLIENTS |= {f"claude-on-{where}": functools.partial(claude, where=where) for where in ("vertex", "bedrock")}

# Without one of these, a client would turn to its provider's own service.
ENDPOINTS = ["AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "OLLAMA_HOST", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"]
ENDPOINTS += ["ANTHROPIC_BASE_URL", "ANTHROPIC_VERTEX_BASE_URL", "ANTHROPIC_BEDROCK_BASE_URL"]
assert all("://127.0.0.1:" in os.environ[name] for name in ENDPOINTS)

for case in sys.argv[1:]:
    client, how, _ = case.split(".")
    print(case, CLIENTS[client](f"Look after Patient/{case} today.", how == "streamed"), file=sys.stderr)
