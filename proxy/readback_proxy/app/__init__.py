"""Builds a sidecar or a hub from the other packages, and starts and stops its parts in the right order."""
