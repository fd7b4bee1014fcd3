"""The parts of a ledger that only a fleet uses: what a sidecar has to ship, and what a hub has received."""
