"""From what the user typed to Whoosh's objects, with an error where Whoosh would guess."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from whoosh import index, query

from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh import Searcher
lazy from hypergeo_whoosh.sources import documents_of_file
lazy from hypergeo_whoosh.typed import parse, syntax_parser


def open_index(directory: str, name: str | None) -> index.FileIndex:
    """Open the named index, or else the directory's only one."""
    names = {path.name[1:].rpartition("_")[0] for path in Path(directory).glob("_*_*.toc")}
    if not names:
        raise HypergeoError(
            f"There is no index in {directory}. Make one with: hypergeo index {directory} FILES..."
        )
    name = name or (min(names) if len(names) == 1 else "MAIN")
    if name not in names:
        raise HypergeoError(
            f"{directory} has no index {name}. Give --index-name one of: {', '.join(sorted(names))}"
        )
    try:
        return index.open_dir(directory, name)
    except Exception as error:  # Whatever unpickling a schema can raise.
        raise HypergeoError(f"Whoosh cannot open the index in {directory}: {error!r}") from error


def parse_filter(texts: Sequence[str] | None, searcher: Searcher) -> query.Query | None:
    """Return the query that all of `texts` make, or None if there are none. It is never expanded.

    Words without a field name are looked for in the text fields.
    """
    if not texts:
        return None
    for text in texts:
        if (typo := re.match(r"\s*(\w+)\s*=+\s*(.*)", text)) and typo[1] in searcher.schema:
            raise HypergeoError(f"Write the filter {text!r} with a colon: {typo[1]}:{typo[2]}")
    parser = syntax_parser(searcher)
    parts = [parse(parser, text, searcher) for text in texts]
    for text, part in zip(texts, parts, strict=True):
        if part is query.NullQuery:
            raise HypergeoError(f"The filter {text!r} has nothing to match. Try FIELD:VALUE.")
    return parts[0] if len(parts) == 1 else query.And(parts)


def find_documents(searcher: Searcher, key: str, fieldname: str | None) -> list[int]:
    """Return the documents with an id, or else those that came from the file of that name."""
    schema = searcher.schema
    unique = [name for name, field in schema.items() if field.unique and field.indexed]
    fieldname = fieldname or next(iter(unique or [n for n in ("id", "path") if n in schema]), None)
    if fieldname is None or fieldname not in schema:
        raise HypergeoError(
            f"Name the field of ids with --id-field ({', '.join(schema.names())}), or use --docnum."
        )
    found = []
    if schema[fieldname].format and not schema[fieldname].scorable:
        with suppress(ValueError):  # Not a number, for a numeric field.
            found = list(searcher.document_numbers(**{fieldname: key}))
    else:  # Stored only, or cut into words.
        stored = searcher.reader().iter_docs()
        found = [n for n, fields in stored if fieldname in fields and str(fields[fieldname]) == key]
    found = found or documents_of_file(searcher, key)
    if not found:
        raise HypergeoError(f"No document has the {fieldname} {key!r}. A search shows the ids.")
    return found
