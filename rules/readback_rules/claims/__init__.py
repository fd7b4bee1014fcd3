"""Reads what an agent says that it did, and holds that against the record."""
