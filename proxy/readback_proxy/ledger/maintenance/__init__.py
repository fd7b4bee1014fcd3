"""Looking after a ledger: verification, backups, erasure, retention and key rotation."""
