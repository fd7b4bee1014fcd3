"""How reruns, replayed decisions, probes and a shadow server are compared."""
