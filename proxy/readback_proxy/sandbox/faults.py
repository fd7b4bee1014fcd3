"""The ways in which the sandbox can misbehave."""

from decimal import Decimal
from typing import Any

LAG = 1.0

FAULTS = {
    "none": "behaves correctly",
    "lose": "answers that a write succeeded, and stores nothing",
    "tenfold": "stores ten times the dose, and echoes the dose that was sent",
    "drop-route": "stores an order without its route",
    "fail-after-store": "stores a write, and answers 500",
    "disconnect": "stores a write, and closes the connection",
    "reject": "refuses a write with 422",
    "lag": "shows a write to readers only after a second",
    "write-only": "refuses reads with 403",
}


def damaged(node: Any, fault: str) -> Any:
    """Return a resource as a server with this fault would store it."""
    if isinstance(node, list):
        return [damaged(item, fault) for item in node]
    if not isinstance(node, dict):
        return node
    kept = {name: damaged(value, fault) for name, value in node.items() if (fault, name) != ("drop-route", "route")}
    dose = kept.get("doseQuantity")
    if fault == "tenfold" and isinstance(dose, dict) and isinstance(dose.get("value"), int | Decimal):
        dose["value"] *= 10
    return kept
