"""What the model asked for and what it was told, from any API, and how that compares with the record."""
