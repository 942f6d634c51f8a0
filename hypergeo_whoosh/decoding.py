"""From bytes to text."""

import io
from typing import IO

lazy import chardet

from hypergeo_whoosh.errors import UnreadableError


def decode(stream: IO[bytes], encoding: str | None = None) -> IO[str]:
    """Read a seekable stream in the given encoding, or else in the one that it seems to have."""
    found = encoding or _detect(stream.read())
    if found is None:
        raise UnreadableError("binary data, not text; if it is text, name its encoding")
    stream.seek(0)
    return io.TextIOWrapper(stream, found, "strict" if encoding else "replace")


def _detect(data: bytes) -> str | None:
    eras = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
    found = chardet.detect(data, max_bytes=len(data) or 1, encoding_era=eras, prefer_superset=True)
    return found["encoding"]
