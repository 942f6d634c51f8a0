"""What somebody typed or pasted into a search box: free text, or Whoosh's query language."""

import re
from collections.abc import Collection
from typing import Any

from whoosh import qparser, query

from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh import Hypergeo, HypergeoAnalyzer, Results, Searcher
lazy from hypergeo_whoosh.sources import column_range

_OPERATORS = {"AND", "OR", "NOT", "ANDNOT", "ANDMAYBE"}
_QUOTED = re.compile(r'"[^"]+"')
_PREFIX = re.compile(r"\w\*(?!\S)")
_FIELD = re.compile(r"(?<![\w:])(\w+):(?=\S)")
_MESSAGE = re.compile(r"[\w\])]:\s|\n|\?\Z")  # "ERROR: ...", a second line or a question.


def search_typed(
    geo: Hypergeo,
    searcher: Searcher,
    text: str,
    *,
    syntax: bool | None = None,
    fields: Collection[str] | None = None,
    prefix: bool = False,
    **options: Any,
) -> tuple[Results, bool]:
    """Return the results for `text`, and whether it was read in the query language.

    That is guessed unless `syntax` says so. If `fields` is given, a text that names any other
    field is free text. `prefix` applies to free text, and `options` are those of `search`.
    """
    unquoted = _QUOTED.sub('""', text)
    named = set(_FIELD.findall(unquoted))
    guessed = syntax is None
    if guessed:
        syntax = _looks_like_syntax(text, unquoted, named, searcher.schema)
    if syntax:
        parser = syntax_parser(searcher)
        parser.add_plugin(geo.plugin())
        nodes = (node for node in parser.tag(text) if isinstance(node, qparser.FieldnameNode))
        if fields is None or all(node.fieldname in fields for node in nodes):
            results = searcher.search(parse(parser, text, searcher), **options)
            # `unknown option "x"` has the form of a query. What tells is that it finds nothing.
            if not (guessed and results.is_empty() and _may_be_message(unquoted, named)):
                return results, True
    return searcher.search_text(text, prefix=prefix, **options), False


def _looks_like_syntax(text: str, unquoted: str, named: set[str], schema: Any) -> bool:
    if _MESSAGE.search(unquoted.strip()):
        return False
    words = re.findall(r"[^\s()]+", unquoted)
    if any(name in schema for name in named):
        return True
    if _OPERATORS.intersection(words):
        return len(words) > 1 and not _are_keywords(words)
    is_sentence = len(words) > 3 and _has_stop_word(unquoted)
    return not (named or is_sentence) and bool(unquoted != text or _PREFIX.search(unquoted))


def _are_keywords(words: list[str]) -> bool:
    """Tell "IS NOT NULL" and "CREATE OR REPLACE VIEW" from "flights NOT USA" and "UK OR US"."""
    if words[-1] in _OPERATORS:
        return True
    padded = ["", *words, ""]
    for before, word, after, later in zip(*(padded[n:] for n in range(4)), strict=False):
        if word not in _OPERATORS or after in _OPERATORS or not after.isupper():
            continue
        goes_on = later != "" and later not in _OPERATORS
        if word == "NOT" and before not in _OPERATORS:
            # What is excluded follows an ordinary word, and ends its clause.
            if goes_on or before == before.upper() or _has_stop_word(before):
                return True
        elif goes_on and later.isupper():
            return True
    return False


def _may_be_message(unquoted: str, named: set[str]) -> bool:
    words = unquoted.split()
    return len(words) > 2 and '""' in unquoted and not (named or _OPERATORS.intersection(words))


def _has_stop_word(text: str) -> bool:
    return any(token.stopped for token in HypergeoAnalyzer()(text, mode="query", no_morph=True))


def syntax_parser(searcher: Searcher) -> qparser.QueryParser:
    """Return a parser of Whoosh's query language, with `price:>5`, for the text fields."""
    parser = qparser.MultifieldParser(searcher.fields, searcher.schema)
    parser.add_plugin(qparser.GtLtPlugin())
    return parser


def parse(parser: qparser.QueryParser, text: str, searcher: Searcher) -> query.Query:
    """Parse `text`, with an error where Whoosh would guess."""
    known = [name for name, field in searcher.schema.items() if field.indexed]
    if unknown := _field_names(parser, text).difference(known):
        raise HypergeoError(
            f"There is no field {min(unknown)!r} to search. Use: {', '.join(known)}."
        )
    try:
        parsed = parser.parse(text, normalize=False)
    except HypergeoError:
        raise
    except Exception as error:  # Whoosh's parser has no one exception for bad syntax.
        raise HypergeoError(f"Cannot parse {text!r}. Check its brackets and operators.") from error

    def checked(q: query.Query) -> query.Query:
        if q.error:
            raise HypergeoError(f"Cannot parse the query: {q.error}")
        if type(q) is query.TermRange and not searcher.schema[q.fieldname].self_parsing():
            return column_range(q, searcher.reader())
        return q

    return parsed.accept(checked).normalize()


def _field_names(parser: qparser.QueryParser, text: str) -> set[str]:
    names, end = set(), None
    for node in parser.tag(text):
        # The second colon of id:http://x is part of the value.
        if isinstance(node, qparser.FieldnameNode) and node.startchar != end:
            names.add(node.fieldname)
            end = node.endchar
    return names
