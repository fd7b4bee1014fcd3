"""Reads FHIR requests, responses and resources."""
