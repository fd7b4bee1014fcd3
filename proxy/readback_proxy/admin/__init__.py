"""The admin port: probes, metrics and the API."""
