"""An agent's own traces, read into the same conversation as the taps give."""
