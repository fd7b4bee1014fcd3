"""Turns ledger events into other systems' formats. An exporter sees patient data only if it asks for details."""

__all__: list[str] = []
