"""`readback audit`: checks the tool results and the claims in logs of past conversations."""
