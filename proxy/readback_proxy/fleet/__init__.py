"""Sidecars that ship their ledgers through Redis Streams, and the hubs that store them."""
