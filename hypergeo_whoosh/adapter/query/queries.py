"""The queries that users hold. Any of Whoosh's searchers, collectors and writers can run them."""

from typing import Any

from whoosh import query

from hypergeo_whoosh.adapter.query import deleting, matching
from hypergeo_whoosh.adapter.query.tree import Root, Seeds

deleting.guard_deletes()


class _Runnable(query.Query):
    def matcher(self, searcher: Any, context: Any = None) -> Any:
        return matching.matcher(self, searcher, context)

    def deletion_docs(self, searcher: Any) -> Any:
        return deleting.doomed(self, searcher)

    # The parts are evaluated as one, so that each knows what the others leave.
    def __and__(self, other: query.Query) -> query.Query:
        return Expanded(query.And([self, other]))

    def __sub__(self, other: query.Query) -> query.Query:
        return self & query.Not(other)


class Expanded(_Runnable, Root):
    """What the parser plugin and free text give."""


class MoreLikeThis(_Runnable, Seeds):
    """Matches the `top` documents most like some documents or a text, and least like `unlike`.

    >>> searcher.search(MoreLikeThis(docnums=[3, 8]) & Term("country", "greece"))

    The `top` are chosen among those that the rest of the query and the filter allow; None means
    all of them. The seeds never match. `fields` defaults to all the model's fields.

    A seed that the filter hides is refused, since its neighbours would tell what it says, unless
    `any_seed` is true.
    """


def like(
    docnum: int | None, fieldname: str | None, text: str | None, top: int | None, any_seed: bool
) -> MoreLikeThis:
    """Return the query behind `more_like`. Given both, the text stands for the document."""
    if docnum is not None and not text:
        return MoreLikeThis(docnum, fields=fieldname, top=top, any_seed=any_seed)
    q = MoreLikeThis(text=text, fields=fieldname, top=top)
    q.excluded = frozenset(() if docnum is None else (docnum,))
    return q
