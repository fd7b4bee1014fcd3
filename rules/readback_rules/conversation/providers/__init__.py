"""A reader for each model provider's API. To add a provider, write its module and list it in `registry.py`."""
