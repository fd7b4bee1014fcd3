"""What every other package may use: errors, logs, reading users' files, bounded maps and background work."""
