"""A module for each model provider's API. To add a provider, give it a `Dialect` and list that in `registry.py`."""
