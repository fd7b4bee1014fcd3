"""How what the agent was handed compares with the record. `check.py` opens with the design."""
