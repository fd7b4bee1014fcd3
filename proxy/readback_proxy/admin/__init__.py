"""The admin API's queries. `app/admin_server.py` serves them, with the console, the probes and the metrics."""
