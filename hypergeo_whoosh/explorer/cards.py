"""What the explorer tells of one document: its title, its link and the fields asked for."""

import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote

from hypergeo_whoosh.errors import HypergeoError

Stored = Mapping[str, Any]

_TITLE_FIELDS = ("title", "name", "headline", "subject")
_LINK_FIELDS = ("url", "link")
_LONGEST_TITLE = 120
_OPENING_TITLE = 70
_LONGEST_LINK = 2000
_PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
# A web address, or a path that names neither a scheme nor a host. Browsers drop control
# characters and read a backslash as a slash, so those are encoded before this is asked.
_SAFE_LINK = re.compile(r"https?://[^/]|(?!//)[^:/?#]*(?:[/?#]|\Z)", re.IGNORECASE)
_URL_PUNCTUATION = "%/:?#[]@!$&'()*+,;="


class Cards:
    """Checks the fields that the owner named against the schema, and then presents documents."""

    def __init__(
        self, schema: Any, title_field: str | None, link: str | None, show: Iterable[str]
    ) -> None:
        stored = [name for name, field in schema.items() if field.stored]
        folded = {name.lower(): name for name in stored}
        self.id_field = next(
            (name for name in stored if schema[name].unique and schema[name].indexed), None
        )
        self.title_field = title_field or next(filter(None, map(folded.get, _TITLE_FIELDS)), None)
        usual = next((f"{{{folded[name]}}}" for name in _LINK_FIELDS if name in folded), "")
        self.link = usual if link is None else link
        self.show = stored_names(schema, show)
        stored_names(schema, [title_field] if title_field else [])
        if link and not stored_names(schema, _PLACEHOLDER.findall(link)):
            raise HypergeoError(
                f"The link pattern {link!r} names no field. Put one in braces: '/page/{{id}}'."
            )
        if link and not _SAFE_LINK.match(_PLACEHOLDER.sub("x", link)):
            raise HypergeoError(
                f"The link pattern {link!r} must start with http:// or https://, or be a path."
            )

    def key(self, stored: Stored) -> str:
        return as_text(stored.get(self.id_field)) if self.id_field else ""

    def own_title(self, stored: Stored) -> str:
        return opening(as_text(stored.get(self.title_field or "")), _LONGEST_TITLE)

    def title(self, stored: Stored, docnum: int, text: str = "") -> str:
        """Without a title, a document is named by its `text` if the page may hold that."""
        opened = self.own_title(stored) or opening(text, _OPENING_TITLE)
        return opened or opening(self.key(stored), _LONGEST_TITLE) or f"Document {docnum}"

    def address(self, stored: Stored) -> str | None:
        """Fill in the link pattern. A value that is missing or makes it unsafe gives no link."""
        values = {
            name: as_text(stored.get(name)).strip() for name in _PLACEHOLDER.findall(self.link)
        }
        if not values or not all(values.values()):
            return None

        def encoded(match: re.Match[str]) -> str:
            # A pattern that opens with a field takes it for an address; elsewhere it is one part.
            safe = "/" if match.start() else _URL_PUNCTUATION
            return quote(values[match[1]], safe, errors="replace")

        link = quote(_PLACEHOLDER.sub(encoded, self.link), _URL_PUNCTUATION)
        return link if len(link) <= _LONGEST_LINK and _SAFE_LINK.match(link) else None

    def fields(self, stored: Stored) -> dict[str, str]:
        return {name: text for name in self.show if (text := as_text(stored.get(name)))}


def stored_names(schema: Any, names: Iterable[str]) -> list[str]:
    """Return `names` as a list, having checked that each is a stored field."""
    names = [names] if isinstance(names, str) else list(names)
    for name in names:
        if name not in schema or not schema[name].stored:
            choices = ", ".join(schema.stored_names()) or "(the index has none)"
            raise HypergeoError(f"There is no stored field {name!r}. Choose from: {choices}.")
    return names


def opening(text: str, length: int) -> str:
    """Return a text's first words on one line, in at most `length` characters."""
    line = " ".join(text[: 10 * length].split())
    if len(line) <= length:
        return line
    return line[: max(line.rfind(" ", 0, length), length - 20)] + "…"


def as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(as_text, value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)
