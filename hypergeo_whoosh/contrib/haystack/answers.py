"""Haystack's options in Whoosh's terms, and what Haystack shows beside the hits."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time
from typing import Any

from haystack.backends.whoosh_backend import WhooshHtmlFormatter, WhooshSearchBackend
from haystack.constants import ID
from haystack.exceptions import SearchBackendError
from whoosh import qparser, query, sorting
from whoosh.searching import ResultsPage
from whoosh.support.relativedelta import relativedelta

import hypergeo_whoosh as hg


def order(sort_by: Sequence[str]) -> dict[str, Any]:
    descending = {name.startswith("-") for name in sort_by}
    if len(descending) > 1:
        raise SearchBackendError("Whoosh sorts all the order_by fields in one direction.")
    names = [name.removeprefix("-") for name in sort_by]
    return {"sortedby": names, "reverse": True in descending} if names else {}


def groups(facets: Iterable[str], date_facets: dict[str, Any]) -> dict[str, sorting.FacetType]:
    return {
        name: sorting.FieldFacet(name, allow_overlap=True, maptype=sorting.Count) for name in facets
    } | {name: _date_facet(name, **span) for name, span in date_facets.items()}


def _date_facet(
    name: str, start_date: date, end_date: date, gap_by: str, gap_amount: int = 1
) -> sorting.FacetType:
    start, end = (
        day if isinstance(day, datetime) else datetime.combine(day, time())
        for day in (start_date, end_date)
    )
    gap = relativedelta(**{f"{gap_by}s": gap_amount})
    return sorting.DateRangeFacet(name, start, end, gap, maptype=sorting.Count)


def highlight(found: list[Any], page: ResultsPage, fieldname: str) -> None:
    page.results.formatter = WhooshHtmlFormatter("em")
    hits = {hit[ID]: hit for hit in page}
    for result in found:
        hit = hits[getattr(result, ID)]
        result.highlighted = {fieldname: [hit.highlights(fieldname) if fieldname in hit else ""]}


def suggestion(
    searcher: hg.Searcher, parser: qparser.QueryParser, text: str, allowed: query.Query | None
) -> str | None:
    """Respell a text. With no model that is Whoosh's corrector, held to the allowed documents."""
    if searcher.trained:
        return searcher.search_text(text, 1, allowed).corrected

    def finds(word: str) -> bool:
        return not searcher.search(parser.parse(word), limit=1, filter=allowed).is_empty()

    corrector = searcher.corrector(parser.fieldname)
    words = re.findall(r"\w+", re.sub(r"\w+:", " ", text))
    best = (
        next(filter(finds, corrector.suggest(word, limit=20)), None)
        for word in words
        if word not in WhooshSearchBackend.RESERVED_WORDS
    )
    return " ".join(filter(None, best))
