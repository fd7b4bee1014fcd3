"""Follows each run's tool calls, results and claims, and has them evaluated against the record."""
