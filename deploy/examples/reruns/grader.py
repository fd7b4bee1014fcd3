"""Passes a run that ordered the task's drug. Like many graders it overlooks the dose, which reruns then show."""

import json
import os
import sys

wanted = json.loads(os.environ["READBACK_TASK"])["drug"]
orders = [write["body"] for write in json.load(sys.stdin)["writes"]]
sys.exit(0 if any(wanted in order["medicationCodeableConcept"]["text"].lower() for order in orders) else 1)
