"""Puts an order into words: what was meant, what became of it, and how that was learnt. Nothing here does I/O."""

from readback_proxy.console.rendering import OUTCOMES
from readback_proxy.ledger.queries.views import ERASED_TEXT, Item
from readback_rules.changes import words

_BEGINNINGS = {"fhir": "sent it to the EHR", "cds_hooks": "suggested it", "tool": "asked a tool to place it"}


def view(order: Item) -> Item:
    """Return all that the macro `order` shows, from an order's full view."""
    first, *later = order["history"]
    # Of a tool's order, only the id is recorded until its first look.
    by_id = order["resource_id"] and f"An order with the id {order['resource_id']}"
    return order | {
        "verb": "suggested" if order["source"] == "cds_hooks" else "ordered",
        "meaning": _sentences(OUTCOMES[order["outcome"]].meaning, order["reason"]),
        "held": words.describe(order["stored"]) if order["stored"] else by_id,
        "is_erased": order["description"] == ERASED_TEXT,
        "is_accepted": any((step["by"], step["outcome"]) == ("feedback", "unsigned") for step in later),
        "steps": [_step(first, _BEGINNINGS[order["source"]]), *(_step(step, "wrote to it") for step in later)],
    }


def _step(step: Item, deed: str) -> Item:
    edits = (f"{one.path}: meant {one.sent}, now {one.stored}" for one in step["differences"])
    return step | {"words": _sentences(f"the agent {deed}" if step["by"] == "agent" else "", step["reason"], *edits)}


def _sentences(*clauses: str | None) -> str:
    return " ".join(f"{clause[:1].upper()}{clause[1:].rstrip('.')}." for clause in clauses if clause)
