"""Crowded writes to a faulty server, in simulated time: the same seed gives the same races, in a millisecond a write.

The real checks run, with their real record of concurrent writes. Only the server, the network and the clock are made
up. The server notes which write made each version, so the truth is known without any rule of Readback's.
"""
