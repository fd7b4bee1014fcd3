"""The credentials for follow-up reads: the caller's, or Readback's own. None is ever written to disk."""
