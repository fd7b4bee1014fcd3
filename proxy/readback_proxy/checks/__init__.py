"""Runs the checks that `readback_rules.verdicts` describes: scheduling, follow-up reads, credentials."""
