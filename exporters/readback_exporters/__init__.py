"""Ledger events in, another system's form out. An exporter sees an event's facts, and so no patient data."""

__all__: list[str] = []
