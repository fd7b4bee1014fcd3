"""Holds claims against the record. The record decides, and doubt accuses no one."""
