"""What people do with findings and the ledger: review, recheck, suppress, erase and view them."""
