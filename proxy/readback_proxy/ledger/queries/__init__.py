"""Questions that the API, the console, the commands and the checks ask of a ledger."""
