"""What FHIR requests, answers and resources mean."""
