"""Our query objects. They only describe; `evaluator` gives them their meaning."""

import operator
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from whoosh import query

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.index.attachment import Attachment
from hypergeo_whoosh.adapter.index.map_fields import on_the_maps
from hypergeo_whoosh.errors import HypergeoError


@dataclass(frozen=True)
class Options:
    """How words are expanded. `precise=None` admits only strong relatives under AND."""

    attachment: Attachment = field(compare=False)
    strength: float = 1.0
    without: tuple[str, ...] = ()
    precise: bool | None = None

    def __post_init__(self) -> None:
        if not (isinstance(self.strength, int | float) and 0 <= self.strength <= 10):
            raise HypergeoError(f"The strength must be from 0 to 10, not {self.strength!r}.")


class _Ours(query.Query):
    """Lets one of Whoosh's own searchers or collectors run a query of ours."""

    def matcher(self, searcher: Any, context: Any = None) -> Any:
        from hypergeo_whoosh.adapter.query.matching import matcher  # It imports this module.

        return matcher(self, searcher, context)

    # The parts are evaluated as one, so that each knows what the others leave.
    def __and__(self, other: query.Query) -> query.Query:
        return Expanded(query.And([self, other]))

    def __sub__(self, other: query.Query) -> query.Query:
        return self & query.Not(other)


class Word(_Ours, query.Term):
    """A term that its inflections and relatives may stand for. `source` is the typed text."""

    def __init__(
        self, options: Options, source: str, fieldname: str, text: str, boost: float = 1.0
    ) -> None:
        self.options, self.source = options, source
        self.fieldname, self.text, self.boost, self.minquality = fieldname, text, boost, None

    def __eq__(self, other: object) -> bool:
        return type(other) is Word and super().__eq__(other) and other.options == self.options

    def __hash__(self) -> int:
        return hash((self.fieldname, self.text, self.boost))

    def as_term(self) -> query.Term:
        term = query.Term(self.fieldname, self.text, boost=self.boost)
        term.startchar, term.endchar = self.startchar, self.endchar
        return term

    def expanded_terms(self, ixreader: Any, phrases: bool = True) -> Iterator[tuple[str, str]]:
        from hypergeo_whoosh.adapter.query.matching import (
            expanded_terms,  # It imports this module.
        )

        return expanded_terms(self, ixreader)


class Expanded(_Ours, query.WrappingQuery):
    """The root of a tree with our queries in it, which has the whole tree evaluated at once."""

    normal = False

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.child == self.child

    def __hash__(self) -> int:
        return hash(self.child)

    def __str__(self) -> str:
        return str(self.child)

    __unicode__ = __str__

    @property
    def boost(self) -> float:
        return getattr(self.child, "boost", 1.0)

    def all_tokens(self, boost: float = 1.0) -> Iterator[Any]:
        return self.child.all_tokens(boost)

    def normalize(self) -> query.Query:
        if self.normal:
            return self
        child = self.child.normalize()
        ours = any(isinstance(q, _Ours) or on_the_maps(q) for q in child.leaves())
        return self._rewrap(child) if ours else child


class FreeText(Expanded):
    """Any of some words, with feedback from the best matches."""


class MoreLikeThis(_Ours):
    """Matches the `top` documents most like some documents or a text, and least like `unlike`.

    >>> searcher.search(MoreLikeThis(docnums=[3, 8]) & Term("country", "greece"))

    The `top` are chosen among those that the rest of the query and the filter allow; None means
    all of them. The seeds never match. `fields` defaults to all the model's fields.
    """

    def __init__(
        self,
        docnums: Iterable[int] | int = (),
        text: str | None = None,
        *,
        unlike: Iterable[int] | int | None = None,
        fields: Iterable[str] | str | None = None,
        top: int | None = 100,
        boost: float = 1.0,
    ) -> None:
        self.docnums, self.unlike = _numbers(docnums), () if unlike is None else _numbers(unlike)
        self.text, self.top, self.boost = text, top, boost
        self.fields = None if fields is None else as_tuple(fields)
        self.excluded = frozenset(self.docnums + self.unlike)
        if text is not None:
            limits.check_text(text, limits.SEED_CHARACTERS, "seed text")
        if top is not None and top < 1:
            raise HypergeoError(f"top must be at least 1, not {top}.")
        if text is None and not self.docnums:
            raise HypergeoError("Give document numbers or a text to find more like.")

    def _identity(self) -> tuple[Any, ...]:
        return self.docnums, self.text, self.excluded, self.fields, self.top, self.boost

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MoreLikeThis) and other._identity() == self._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"MoreLikeThis({list(self.docnums)}, text={self.text and self.text[:40]!r})"

    __str__ = __unicode__ = __repr__

    def field(self) -> None:
        return None

    def estimate_size(self, ixreader: Any) -> int:
        return min(self.top or ixreader.doc_count(), ixreader.doc_count())


def asked_for(q: query.Query) -> Iterator[query.Query]:
    """Yield a query's leaves, without those that it excludes."""
    if q.is_leaf():
        yield q
    elif type(q) is not query.Not:
        for child in [q.a] if type(q) is query.AndNot else q.children():
            yield from asked_for(child)


def words_in(q: query.Query) -> Iterator[Word]:
    return (leaf for leaf in q.leaves() if isinstance(leaf, Word))


def exact(q: query.Query) -> query.Query:
    """Return the query as typed, with no word expanded."""

    def unexpanded(part: query.Query) -> query.Query:
        if isinstance(part, Expanded):
            return part.child
        return part.as_term() if isinstance(part, Word) else part

    return q.accept(unexpanded) if isinstance(q, Expanded) or any(words_in(q)) else q


def as_tuple(words: Iterable[str] | str) -> tuple[str, ...]:
    return (words,) if isinstance(words, str) else tuple(words)


def _numbers(docnums: Any) -> tuple[int, ...]:
    if type(docnums) is int:
        return (docnums,)
    try:
        given = islice(docnums, limits.SEEDS + 1) if isinstance(docnums, Iterable) else [docnums]
        numbers = tuple(map(operator.index, given))
    except TypeError:
        raise HypergeoError(f"Expected document numbers such as hit.docnum: {docnums!r}") from None
    limits.check(len(numbers), limits.SEEDS, "seed documents")
    return numbers
