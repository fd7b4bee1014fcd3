"""Agents' risk predictions, and the outcomes that they are scored against."""
