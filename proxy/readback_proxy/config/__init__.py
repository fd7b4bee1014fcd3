"""The settings, and the files that users configure Readback with. Some are reloaded while it runs."""
