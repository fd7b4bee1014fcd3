"""The checks of what was told and claimed, on logs."""
