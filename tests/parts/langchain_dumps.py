"""Prints, as a line of JSON each, one conversation in each of the ways that LangChain writes its messages."""

import json

from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    messages_to_dict,
)

CALL = {"name": "order_medication", "args": {"patient_id": "p1", "drug": "lisinopril", "dose": "10 mg"}, "id": "call_1"}
MESSAGES = [
    SystemMessage("Be careful."),
    HumanMessage("Look after Patient/p1."),
    AIMessage([{"type": "tool_use", "id": "call_1", "name": CALL["name"], "input": CALL["args"]}], tool_calls=[CALL]),
    ToolMessage("Order placed successfully", tool_call_id="call_1"),
    AIMessageChunk([{"type": "text", "text": "I ordered warfarin 5 mg."}]),
]

for dumped in (messages_to_dict(MESSAGES), dumpd({"messages": MESSAGES}), [one.model_dump() for one in MESSAGES]):
    print(json.dumps(dumped))
