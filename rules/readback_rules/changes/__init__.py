"""How a resource changes: what a patch should do, how the stored one differs from the one sent, and both in words.

This is apart from `fhir` since it needs the units and schedules of `orders`.
"""
