"""The console's pages, in Jinja."""
