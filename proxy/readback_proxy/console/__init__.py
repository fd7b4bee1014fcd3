"""The console: pages on the admin port, rendered on the server."""
