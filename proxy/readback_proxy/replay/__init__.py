"""The mirror, decision replay, reruns and probes. None of them writes to the record."""
