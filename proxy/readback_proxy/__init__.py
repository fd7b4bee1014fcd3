"""All of Readback that touches the world. Its interface is the `readback` command."""

__version__ = "0.1.0"
__all__ = ["__version__"]
