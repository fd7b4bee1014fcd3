"""Packs of rules at work: their files, the ledger that they follow, and the findings that they raise."""
