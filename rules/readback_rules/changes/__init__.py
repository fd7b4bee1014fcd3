"""Applies patches, compares the resource that was sent with the one that was stored, and describes both in words.

This is separate from `fhir` because it needs the units and schedules in `orders`.
"""
