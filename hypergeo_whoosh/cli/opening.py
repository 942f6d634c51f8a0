"""From what the user typed to Whoosh's objects, with an error where Whoosh would guess."""

import re
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from whoosh import index, qparser, query

from hypergeo_whoosh.adapter.index.fields import any_word_parser
from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning
from hypergeo_whoosh.sources.files import path_text
from hypergeo_whoosh.sources.schema import is_ours

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?")
_DATE = re.compile(r"\d{4}-\d\d")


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


def parse_filter(texts: Sequence[str] | None, searcher: Any) -> Any:
    """Return the query that all of `texts` make, or None if there are none. It is never expanded.

    Words without a field name are looked for in the text fields.
    """
    if not texts:
        return None
    for text in texts:
        if (typo := re.match(r"\s*(\w+)\s*=+\s*(.*)", text)) and typo[1] in searcher.schema:
            raise HypergeoError(f"Write the filter {text!r} with a colon: {typo[1]}:{typo[2]}")
    parser = syntax_parser(searcher, searcher.fields)
    parts = [parse(parser, text, searcher) for text in texts]
    for text, part in zip(texts, parts, strict=True):
        if part is query.NullQuery:
            raise HypergeoError(f"The filter {text!r} has nothing to match. Try FIELD:VALUE.")
    return parts[0] if len(parts) == 1 else query.And(parts)


def syntax_parser(searcher: Any, fields: Sequence[str]) -> qparser.QueryParser:
    """Return a parser of Whoosh's query language, with `price:>5`."""
    parser = qparser.MultifieldParser(fields, searcher.schema)
    parser.add_plugin(qparser.GtLtPlugin())
    return parser


def stock_query(text: str, searcher: Any, fields: Sequence[str], syntax: bool) -> query.Query:
    """Return the query that stock Whoosh would run: as parsed, or else for any of the words."""
    if syntax:
        return parse(syntax_parser(searcher, fields), text, searcher)
    return any_word_parser(fields, searcher.schema).parse(text)


def parse(parser: qparser.QueryParser, text: str, searcher: Any) -> query.Query:
    """Parse `text`, refusing a field that is not there."""
    known = [name for name, field in searcher.schema.items() if field.indexed]
    field_end = None
    for node in parser.tag(text):
        # The second colon of id:http://x is part of the value.
        if isinstance(node, qparser.FieldnameNode) and node.startchar != field_end:
            field_end = node.endchar
            if node.fieldname not in known:
                raise HypergeoError(
                    f"There is no field {node.fieldname!r} to search. Use: {', '.join(known)}."
                )
    try:
        parsed = parser.parse(text, normalize=False)
    except HypergeoError:
        raise
    except Exception as error:  # Whoosh's parser has no one exception for bad syntax.
        raise HypergeoError(f"Cannot parse {text!r}. Check its brackets and operators.") from error
    return parsed.accept(partial(_checked, searcher=searcher)).normalize()


def _checked(q: query.Query, searcher: Any) -> query.Query:
    if q.error:
        raise HypergeoError(f"Cannot parse the query: {q.error}")
    if type(q) is not query.TermRange or searcher.schema[q.fieldname].self_parsing():
        return q
    bounds = [bound for bound in (q.start, q.end) if bound]
    values = list(searcher.reader().field_terms(q.fieldname))
    if bounds and all(map(_DATE.match, bounds)):
        _warn_of(q.fieldname, "dates like 2024-01-31", [v for v in values if not _DATE.match(v)])
        return q
    if not bounds or not all(map(_NUMBER.fullmatch, bounds)) or all(map(_DATE.match, values)):
        return q
    # A table's columns are text, in which "10" comes before "9". Numbers are compared as numbers.
    numbers = {value: float(value) for value in values if _NUMBER.fullmatch(value)}
    _warn_of(q.fieldname, "numbers like 1234.5", [v for v in values if v not in numbers])
    low, high = float(q.start or "-inf"), float(q.end or "inf")
    excluded = [bound for bound, out in [(low, q.startexcl), (high, q.endexcl)] if out]
    inside = [text for text, n in numbers.items() if low <= n <= high and n not in excluded]
    # Never an empty Or, which Whoosh would drop from an And.
    return query.Or([query.Term(q.fieldname, text) for text in inside or ["\0"]])


def _warn_of(fieldname: str, kind: str, others: list[str]) -> None:
    if others:
        message = f"This range is right only for {kind}, but {fieldname} also holds {others[0]!r}."
        warnings.warn(message, HypergeoWarning, stacklevel=1)


def find_documents(searcher: Any, key: str, fieldname: str | None) -> list[int]:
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


def documents_of_file(searcher: Any, name: str) -> list[int]:
    """Return the documents that 'hypergeo index' made of a file."""
    if not is_ours(searcher.schema):
        return []
    return list(
        searcher.document_numbers(path=path_text(Path(name).parent.resolve() / Path(name).name))
    )
