"""The text of a header or URL, made fit to store."""


def storable(value: str) -> str:
    """Text from the wire as valid Unicode. What is not UTF-8 is Latin-1, as `requests` sends it."""
    if value.isascii():
        return value
    raw = value.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")
