"""The reverse proxy that the agent talks to."""
