"""Brings risk predictions and their outcomes together: from spreadsheets, the ledger and the record."""
