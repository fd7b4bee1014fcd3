"""Arithmetic on counts and samples."""
