"""`readback doctor`. It sends the FHIR server only GETs, and shows no patient data."""
