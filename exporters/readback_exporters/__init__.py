"""Ledger events in, another system's form out. Only one that asks for details sees patient data."""

__all__: list[str] = []
