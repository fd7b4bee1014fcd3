"""Rules about writes and whole runs, which users write in packs. They report, and never block."""
