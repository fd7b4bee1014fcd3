"""Reports of reruns and probes, for people."""
