"""Follows each run's calls, results and claims, and has them judged against the record."""
