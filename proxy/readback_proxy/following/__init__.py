"""Follows each order to its end. This schedules and reads; `readback_rules.following` decides."""
