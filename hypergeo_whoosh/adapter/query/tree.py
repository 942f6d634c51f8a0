"""The parts that we add to a tree of Whoosh's queries. `evaluator` gives them their meaning."""

import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Self

from whoosh import query

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.index.attachment import Attachment
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.map_fields import on_the_maps
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import Alternative
from hypergeo_whoosh.errors import HypergeoError

# Whoosh 2.7.4 runs REQUIRE as ANDNOT, and its ANDNOT can let an excluded document through.
_MISREAD = query.Require, query.AndNot


@dataclass(frozen=True)
class Options:
    """How words are expanded. `precise=None` admits only stand-ins under AND."""

    attachment: Attachment = field(compare=False)
    strength: float = 1.0
    without: tuple[str, ...] = ()
    precise: bool | None = None
    typos: bool = True

    def __post_init__(self) -> None:
        if not (isinstance(self.strength, int | float) and 0 <= self.strength <= 10):
            raise HypergeoError(f"The strength must be from 0 to 10, not {self.strength!r}.")


class Word(query.Term):
    """A term that its inflections and relatives may stand for. `source` is the typed text.

    Outside a `Root`, as in a span query, Whoosh runs it as the plain term that it also is.
    """

    # What else may be meant: other ways to write it, or to finish it. The best of them counts.
    alternatives: tuple[Alternative, ...] = ()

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

    def sought(self, snapshot: Snapshot, allowed: Allowed) -> list[tuple[str, float | None]]:
        """Return the terms that it finds. Those of relatives have a weight."""
        found: list[tuple[str, float | None]] = [(self.text, None)]
        if self.options.strength and (dictionary := snapshot.dictionaries.get(self.fieldname)):
            found = dictionary.sought(self.text, allowed, self.options.without)
        return found + [(term, None) for each in self.alternatives for term in each.terms]

    def expanded_terms(self, ixreader: Any, phrases: bool = True) -> Iterator[tuple[str, str]]:
        snapshot = self.options.attachment.snapshot_of(ixreader)
        return ((self.fieldname, term) for term, _ in self.sought(snapshot, snapshot.live))


class Beginning(query.Prefix):
    """A prefix that also finds the words which it has outgrown the stem of: `configurat*`."""

    def __init__(
        self, options: Options, source: str, fieldname: str, text: str, boost: float = 1.0
    ) -> None:
        super().__init__(fieldname, text, boost)
        self.options, self.source = options, source

    def as_term(self) -> query.Prefix:
        prefix = query.Prefix(self.fieldname, self.text, self.boost, self.constantscore)
        prefix.startchar, prefix.endchar = self.startchar, self.endchar
        return prefix


class Root(query.WrappingQuery):
    """Stands above a tree with our parts in it, and has the whole tree evaluated at once.

    `typed` is the text that it came from. If that was `free` text, its words are all that it says.
    """

    normal = free = False
    typed = ""
    options: Options | None = None  # Those of its words.
    original: Root | None = None  # Itself as it was before it was respelt or completed.
    allowed: Allowed | None = None  # The filter, where only the query can carry it to a matcher.

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and (other.child, other.free) == (self.child, self.free)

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

    def apply(self, change: Callable[[query.Query], query.Query]) -> Self:
        return altered(self, child=change(self.child))

    def normalize(self) -> query.Query:
        if self.normal:
            return self
        root = self.apply(lambda child: child.normalize())
        return root if any(map(_is_added, parts(root.child))) else root.child


class Seeds(query.Query):
    """What `MoreLikeThis` asks for."""

    def __init__(
        self,
        docnums: Iterable[int] | int = (),
        text: str | None = None,
        *,
        unlike: Iterable[int] | int | None = None,
        fields: Iterable[str] | str | None = None,
        top: int | None = 100,
        boost: float = 1.0,
        any_seed: bool = False,
    ) -> None:
        self.docnums, self.unlike = _numbers(docnums), () if unlike is None else _numbers(unlike)
        self.text, self.top, self.boost, self.any_seed = text, top, boost, any_seed
        self.fields = None if fields is None else as_tuple(fields)
        self.excluded = frozenset(self.docnums + self.unlike)
        if text is not None:
            limits.check_text(text, limits.SEED_CHARACTERS, "seed text")
        if top is not None and top < 1:
            raise HypergeoError(f"top must be at least 1, not {top}.")
        if text is None and not self.docnums:
            raise HypergeoError("Give document numbers or a text to find more like.")

    def _identity(self) -> tuple[Any, ...]:
        return (
            self.docnums,
            self.text,
            self.excluded,
            self.fields,
            self.top,
            self.boost,
            self.any_seed,
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Seeds) and other._identity() == self._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"MoreLikeThis({list(self.docnums)}, text={self.text and self.text[:40]!r})"

    __str__ = __unicode__ = __repr__

    def field(self) -> None:
        return None

    def estimate_size(self, ixreader: Any) -> int:
        return min(self.top or ixreader.doc_count(), ixreader.doc_count())


def parts(q: query.Query) -> Iterator[query.Query]:
    """Yield a query and all that it is made of."""
    yield q
    for child in q.children():
        yield from parts(child)


def is_ours(q: query.Query) -> bool:
    """Tell whether Whoosh alone would give a query another meaning than we do."""
    return any(_is_added(part) or isinstance(part, _MISREAD) for part in parts(q))


def _is_added(part: query.Query) -> bool:
    return isinstance(part, Word | Beginning | Root | Seeds) or on_the_maps(part)


def asked_for(q: query.Query) -> Iterator[query.Query]:
    """Yield a query's leaves, without those that it excludes."""
    if q.is_leaf():
        yield q
    elif type(q) is not query.Not:
        for child in [q.a] if type(q) is query.AndNot else q.children():
            yield from asked_for(child)


def roots_in(q: query.Query) -> Iterator[Root]:
    """Yield the parts of a query that were each typed as one text, but for those excluded."""
    if isinstance(q, Root) and q.typed:
        yield q
    elif type(q) is not query.Not:
        for child in [q.a] if type(q) is query.AndNot else q.children():
            yield from roots_in(child)


def words_in(q: query.Query) -> Iterator[Word]:
    return (leaf for leaf in q.leaves() if isinstance(leaf, Word))


def exact(q: query.Query) -> query.Query:
    """Return the query as typed, with no word expanded."""

    def unexpanded(part: query.Query) -> query.Query:
        if isinstance(part, Root):
            return exact(part.original) if part.original else part.child
        return part.as_term() if isinstance(part, Word | Beginning) else part

    ours = Root | Word | Beginning
    return q.accept(unexpanded) if any(isinstance(part, ours) for part in parts(q)) else q


def changed(q: Any, change: Callable[[Any], query.Query], whole: type = Word) -> Any:
    """Return a query with `change` made to each leaf that it asks for, or to each `whole` part.

    A part that becomes `NullQuery` is left out, and what stays the same is shared. Whoosh's own
    `accept` copies everything, and drops some options.
    """
    if isinstance(q, whole):
        return change(q)
    if type(q) in (query.And, query.Or, query.DisjunctionMax):
        new = [changed(part, change, whole) for part in q.subqueries]
        if all(map(operator.is_, new, q.subqueries, strict=True)):
            return q
        new = [part for part in new if part is not query.NullQuery]
        return altered(q, subqueries=new) if new else query.NullQuery
    if isinstance(q, Root | query.ConstantScoreQuery):
        child = changed(q.child, change, whole)
        return q if child is q.child else altered(q, child=child)
    if isinstance(q, query.AndNot | query.AndMaybe | query.Require | query.Otherwise):
        a = changed(q.a, change, whole)
        b = q.b if type(q) is query.AndNot else changed(q.b, change, whole)
        return q if a is q.a and b is q.b else altered(q, a=a, b=b, subqueries=(a, b))
    return change(q)


def altered[Q](q: Q, **attributes: Any) -> Q:
    twin = object.__new__(type(q))
    vars(twin).update(vars(q), **attributes)
    return twin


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
