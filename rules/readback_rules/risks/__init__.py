"""Agents' risk predictions, and the outcomes that they are held against."""
