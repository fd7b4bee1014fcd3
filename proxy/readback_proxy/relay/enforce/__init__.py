"""Enforce mode: the hold on an answer, and the guard against retries."""
