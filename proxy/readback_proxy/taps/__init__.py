"""Where Readback sees what lies above FHIR: the model's traffic, MCP, transcripts, and intercepted connections."""
