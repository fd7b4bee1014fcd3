"""What a person should look at, and how urgently."""
