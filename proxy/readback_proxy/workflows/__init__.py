"""Schedules users' rules on the ledger's events, limits their time, and records the findings that they raise."""
