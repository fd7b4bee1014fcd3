"""Makes the text of a header or URL safe to store."""


def storable(value: str) -> str:
    """Return text from the wire as valid Unicode. Bytes that are not UTF-8 are Latin-1, as `requests` sends."""
    if value.isascii():
        return value
    raw = value.encode(errors="surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")
