"""What people do with findings and the ledger. The API, the console and the commands all call it."""
