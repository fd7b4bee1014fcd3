"""How events are stored and read back: the hash chain, the tables, encryption, and surviving a failing disk."""
