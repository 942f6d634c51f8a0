"""What the readers take and give."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Any

from hypergeo_whoosh.errors import HypergeoError

# Always `id`, `title`, `text` and `path`; a table's row adds its other columns.
type Document = dict[str, Any]

# Colour codes, as in a saved log, would otherwise become part of the next word.
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


@dataclass(frozen=True)
class ReadOptions:
    """How to read sources. What is left unset is found automatically."""

    id_column: str | None = None
    title_column: str | None = None
    text_columns: tuple[str, ...] = ()  # Joined in this order.
    encoding: str | None = None
    exclude: tuple[str, ...] = ()  # Glob patterns for names, or for paths inside a folder.

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise HypergeoError(
                f"There is no encoding {self.encoding!r}. Try a name such as utf-8 or cp1252."
            ) from None


@dataclass(frozen=True)
class Skip:
    """A file, or one row of it, that gave no document."""

    path: str
    reason: str
    where: str = ""  # "line 12" or "item 3" for a row; empty for the whole file.
    failed: bool = False  # Reading broke off, so we cannot tell what the file holds.

    def __str__(self) -> str:
        return f"{self.path}{', ' if self.where else ''}{self.where}: {self.reason}"


class Setback(Skip):
    """A skip whose cause lies outside the file, so that the next run tries again."""


def clean(text: str) -> str:
    """Return the one form of `text` that does not depend on the system that saved it."""
    if not text.isascii():
        # JSON escapes and PDFs can hold half a surrogate pair, which Whoosh cannot encode.
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
    return _COLOURS.sub("", text).replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def tidy(text: str) -> str:
    return clean(text).strip()
