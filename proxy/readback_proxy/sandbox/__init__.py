"""A FHIR server in memory that misbehaves on request. Reruns also build their overlays on it."""
