"""A FHIR server in memory that misbehaves on request, and the demo that runs on it."""
