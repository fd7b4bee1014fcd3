"""Rules that users write, in files called packs, about single writes and whole runs. Rules report, and never block."""
