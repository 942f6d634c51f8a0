"""Where a character of a document's text lies in the file that it came from."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import Any
from urllib.parse import quote

# The stored field that holds a page's outline. No column of a table can have a dot in its name.
OUTLINE_FIELD = "hypergeo.outline"

# Each heading or page, in order: its offset in the text, its URL fragment (or "") and its name.
type Outline = list[tuple[int, str, str]]

_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    """A link to part of a document, and that part's heading or "page 3". Either may be unknown."""

    link: str | None = None
    heading: str | None = None


def locate(stored_fields: Mapping[str, Any], offset: int) -> Place:
    """Return the place of the character at `offset` in a document's `text` field.

    The link leads to the document's own web address if it has one, and otherwise to its file.
    A CSV or JSON row without a `url` has no link, nor has a document of another kind of index.
    """
    if not all(isinstance(stored_fields.get(n), str) for n in ("id", "path", "title", "text")):
        return Place()
    path, url = Path(stored_fields["path"]), stored_fields.get("url")
    if not path.is_absolute():
        return Place()
    if isinstance(url, str) and _WEB_ADDRESS.fullmatch(url):
        link = url
    elif stored_fields["id"] == stored_fields["path"] or path.suffix.lower() == ".xlsx":
        link = path.as_uri()
    else:
        return Place()
    outline: Outline = stored_fields.get(OUTLINE_FIELD, [])
    passed = outline[: bisect_right(outline, offset, key=itemgetter(0))]
    # A heading without an anchor is reached through the nearest one above it.
    if anchor := next((anchor for _, anchor, _ in reversed(passed) if anchor), None):
        link = f"{link.partition('#')[0]}#{quote(anchor, safe='=:/')}"
    return Place(link, passed[-1][2] if passed else None)
