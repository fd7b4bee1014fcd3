"""The append-only, hash-chained record. All SQL is in this package."""
