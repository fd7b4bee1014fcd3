"""What every other package may use: errors, logs, reading users' files, and background work."""
