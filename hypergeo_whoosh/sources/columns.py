"""Which column of a table is which field of a document."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from hypergeo_whoosh.analysis import fold
from hypergeo_whoosh.errors import UnreadableError
from hypergeo_whoosh.sources.documents import Document, ReadOptions, tidy

MAX_COLUMNS = 1000

type Wanted = Sequence[Sequence[str]]  # For each column, the names that it may have, best first.

# In order of preference.
_ID_NAMES = ("id", "doc_id", "docid", "document_id", "docno", "uid", "uuid")
_TITLE_NAMES = ("title", "headline", "heading", "subject", "name")
_TEXT_NAMES = (
    *("text", "body", "content", "contents", "full_text", "fulltext", "body_text", "article"),
    *("abstract", "description", "summary", "message", "review", "comment"),
)

# A column may not take the name of one of our fields, of a result's score, or of `self`, which
# `add_document` could not be passed.
_RESERVED = frozenset(["id", "title", "text", "path", "wcm", "dm_node", "score", "self"])


@lru_cache(MAX_COLUMNS)
def field_name(column: str) -> str:
    """Return a name that Whoosh accepts and a query can spell: "Price (€)" gives "price"."""
    return re.sub(r"[\W_]+", "_", fold(tidy(column))).strip("_") or "column"


def find_columns(columns: Iterable[str], wanted: Wanted) -> list[int | None]:
    """Return where each wanted column is among `columns`, whatever their case and punctuation."""
    names = [field_name(column).replace("_", "") for column in columns]
    choices = ([name.replace("_", "") for name in choice] for choice in wanted)
    return [next((names.index(n) for n in choice if n in names), None) for choice in choices]


def count_known(columns: Iterable[str], wanted: Wanted) -> int:
    return sum(place is not None for place in find_columns(columns, wanted))


def wanted_columns(options: ReadOptions) -> Wanted:
    """Return the names that the id, the title and the text may have."""
    return [
        (field_name(options.id_column),) if options.id_column else _ID_NAMES,
        (field_name(options.title_column),) if options.title_column else _TITLE_NAMES,
        tuple(map(field_name, options.text_columns)) or _TEXT_NAMES,
    ]


class Layout:
    """Turns the rows of one table into documents."""

    def __init__(self, columns: Iterable[str], options: ReadOptions) -> None:
        names = dict.fromkeys(map(field_name, columns))
        listing = f"its columns are {', '.join(list(names)[:20])}"
        for column in (options.id_column, options.title_column, *options.text_columns):
            if column and field_name(column) not in names:
                raise UnreadableError(f"no column {column!r}; {listing}")
        ids, titles, texts = (
            [n for n in wanted if n in names] for wanted in wanted_columns(options)
        )
        if not texts:
            raise UnreadableError(f"no text column ({listing}); name one with --text-column")
        self._id = ids[0] if ids else ""
        self._texts = texts if options.text_columns else texts[:1]
        self._title = next((n for n in titles if options.title_column or n not in self._texts), "")
        self._roles = {self._id, self._title, *self._texts}
        self._others: set[str] = set()

    def document(self, row: Iterable[tuple[str, Any]], path: str, place: str) -> Document:
        """Return the document for a row of (column, value) pairs. `place` is its default id."""
        cells: dict[str, Any] = {}
        for column, value in row:
            name = field_name(column)
            while name in cells or (name in _RESERVED and name not in self._roles):
                name += "_"
            cells[name] = tidy(value) if isinstance(value, str) else value
        document = {
            "id": as_text(cells.get(self._id)) or place,
            "title": as_text(cells.get(self._title)),
            "text": "\n\n".join(filter(None, (as_text(cells.get(n)) for n in self._texts))),
            "path": path,
        }
        for name, value in cells.items():
            if name not in self._roles and value is not None and value != "":
                document[name] = value
                self._others.add(name)
        if len(self._others) > MAX_COLUMNS:
            raise UnreadableError(f"more than the limit of {MAX_COLUMNS} columns")
        return document


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list | Mapping):
        parts = value.values() if isinstance(value, Mapping) else value
        return tidy("\n".join(map(as_text, parts)))
    if isinstance(value, float) and (value.is_integer() or value != value):
        return f"{value:.0f}".replace("nan", "")  # How pandas writes a column of ids with gaps.
    return "" if value is None else str(value)
