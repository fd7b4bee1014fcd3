"""HTTP: listeners and their limits, the client for upstream servers, TLS, headers and links."""
