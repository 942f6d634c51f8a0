"""Whoosh's searcher, answering from arrays, with free text, similarity and explanations added."""

import copy
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial, wraps
from time import perf_counter
from typing import Any, cast

from whoosh import query
from whoosh.reading import IndexReader

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.index.attachment import Attachment
from hypergeo_whoosh.adapter.index.pool import ClosedReader, Lease, closed
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.queries import ParentSearcher
from hypergeo_whoosh.adapter.query.evaluator import Evaluator
from hypergeo_whoosh.adapter.query.filters import HeldCollector, allowed_by
from hypergeo_whoosh.adapter.query.queries import Expanded, MoreLikeThis, like
from hypergeo_whoosh.adapter.query.revising import Revision
from hypergeo_whoosh.adapter.query.tree import Beginning, Options, Word, altered, as_tuple
from hypergeo_whoosh.adapter.results.collectors import ResultsCollector
from hypergeo_whoosh.adapter.results.results import Results, ResultsPage, collect
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.errors import HypergeoError
lazy from hypergeo_whoosh.adapter.browse import explaining
lazy from hypergeo_whoosh.adapter.browse.atlas import Atlas
lazy from hypergeo_whoosh.adapter.browse.classifying import Classifier
lazy from hypergeo_whoosh.adapter.browse.explaining import Match, Related
lazy from hypergeo_whoosh.adapter.spelling import suggesting
lazy from hypergeo_whoosh.adapter.spelling.readable import Speller


def guarded[Method: Callable[..., Any]](method: Method) -> Method:
    """Make a method work despite a damaged cache, and refuse too deep a query clearly."""

    @wraps(method)
    def run(searcher: Searcher, *args: Any, **kwargs: Any) -> Any:
        work = partial(method, searcher, *args, **kwargs)
        try:
            return searcher._attachment.despite_damage(searcher.ixreader, work)  # noqa: SLF001
        except RecursionError:
            raise limits.too_deep() from None

    return cast(Method, run)


class Searcher(ParentSearcher):
    """Sees one commit and one model for as long as it is open. Use one for each thread.

    Every `filter` and `mask` may be a query, `Results`, a set of document numbers, any object
    with `__contains__`, or a function of a document's stored fields.
    """

    ixreader: Any
    is_closed: bool

    def __init__(
        self,
        attachment: Attachment,
        take: Callable[[IndexReader], Snapshot] | None = None,
        **kwargs: Any,
    ) -> None:
        """Upkeep gives its own way to `take` a snapshot, and then gets a reader of its own."""
        self._attachment = attachment
        self._lease = (
            Lease(attachment.ix, take) if take else attachment.pool.lend(attachment.snapshot)
        )
        self._keeps_reader = not kwargs.pop("closereader", True)
        super().__init__(self._lease.reader, fromindex=attachment.ix, **kwargs)

    @property
    def snapshot(self) -> Snapshot:
        return self.ixreader.hypergeo_snapshot

    def close(self) -> None:
        """Hand the reader on to the next searcher. This one must not reach it any more."""
        if not (self.is_closed or self._keeps_reader):
            self.ixreader = ClosedReader(self.ixreader)
            self.__dict__.update(_CLOSED)
            self._attachment.pool.take_back(self._lease)
        self.is_closed = True

    @property
    def fields(self) -> tuple[str, ...]:
        """The text fields that free text searches."""
        return self.snapshot.fields

    @property
    def trained(self) -> bool:
        """Whether this searcher has a usable model."""
        return self.snapshot.model is not None

    def up_to_date(self) -> bool:
        """Tell whether the index, the model and the steering lists are all unchanged."""
        with Searcher(self._attachment) as latest:
            return latest.identity == self.identity

    @property
    def identity(self) -> tuple[Any, ...]:
        """Equal for searchers that give equal answers. A rebuilt index can repeat a generation."""
        snapshot = self.snapshot
        segments = tuple(leaf.segment.key for leaf in snapshot.leaves)
        return (
            snapshot.shared.model_id,
            self.reader().generation(),
            segments,
            snapshot.steering.digest,
        )

    def refresh(self) -> Searcher:
        """Return this searcher if it is up to date; else close it and return a new one."""
        latest = Searcher(self._attachment, weighting=self.weighting)
        kept, dropped = (self, latest) if latest.identity == self.identity else (latest, self)
        dropped.close()
        return kept

    def values(self, fieldname: str, docnums: Iterable[int]) -> list[Any]:
        """Return one stored field of many documents. Each is read once in the life of a process."""
        snapshot, found = self.snapshot, []
        starts = [leaf.start for leaf in snapshot.leaves]
        known: list[dict[int, Any]] = [
            leaf.segment.remember(("values", fieldname), dict) for leaf in snapshot.leaves
        ]
        for docnum in docnums:
            index = bisect_right(starts, docnum) - 1
            values, local = known[index], docnum - starts[index]
            if local not in values:
                values[local] = self.stored_fields(docnum).get(fieldname)
            found.append(values[local])
        return found

    def allowed(self, filter: Any = None, mask: Any = None) -> Allowed:
        return allowed_by(self, self.snapshot, filter, mask)

    def collector(self, *args: Any, filter: Any = None, mask: Any = None, **kwargs: Any) -> Any:
        collector = super().collector(*args, **kwargs)
        allowed = self.allowed(filter, mask)
        if filter is not None or mask is not None:
            collector = HeldCollector(collector, allowed)
        return ResultsCollector(collector, allowed)

    @guarded
    def search(
        self,
        q: query.Query,
        *,
        filter: Any = None,
        mask: Any = None,
        strength: float | None = None,
        without: Iterable[str] | str = (),
        typos: bool = True,
        prefix: bool = False,
        **kwargs: Any,
    ) -> Results:
        """Whoosh's `search`. For this query alone, `strength` replaces the plugin's (0 is off),
        and the words in `without` stand in for no other.

        With `typos`, a word that no allowed document has is searched as its likely spelling, and
        `results.corrected` says so. With `prefix`, the last word may be unfinished.
        """
        started = perf_counter()
        if not isinstance(q, query.Query):
            raise HypergeoError("search() takes a parsed query. For plain text, use search_text().")
        if strength is not None or without:
            q = q.accept(partial(_steered, strength, as_tuple(without)))
        allowed = self.allowed(filter, mask)
        evaluate = Evaluator(self, self.snapshot, self.weighting, allowed)
        revised = Revision(evaluate, q, typos, prefix)
        results = collect(self, revised.q, evaluate(revised.q), allowed, **kwargs)
        results.corrected, results.respelt = revised.corrected, revised.respelt
        results.allowed, results.restricted = filter, mask
        results.runtime = perf_counter() - started
        return results

    def search_page(
        self, query: query.Query, pagenum: int, pagelen: int = 10, **kwargs: Any
    ) -> ResultsPage:
        if pagenum < 1:
            raise ValueError("pagenum must be >= 1")
        return ResultsPage(self.search(query, limit=pagenum * pagelen, **kwargs), pagenum, pagelen)

    def docs_for_query(self, q: query.Query, for_deletion: bool = False) -> Iterator[int]:
        if for_deletion:
            return super().docs_for_query(q, for_deletion)
        held = getattr(q, "allowed", None)  # A `HeldCollector` is counting.
        return iter(self.search(q, limit=1, filter=held).collector.all_ids())

    def search_text(
        self,
        text: str,
        limit: int | None = 10,
        filter: Any = None,
        *,
        strength: float = 1.0,
        without: Iterable[str] | str = (),
        prefix: bool = False,
        **kwargs: Any,
    ) -> Results:
        """Search for a question or some keywords as people type them; nothing in it is syntax.

        The other options are those of `search`.
        """
        limits.check_text(text, limits.QUERY_CHARACTERS, "query")
        options, snapshot = Options(self._attachment, strength, as_tuple(without)), self.snapshot
        words: list[Word] = []
        pieces = text.split()
        for name in snapshot.fields:
            analysis = snapshot.analyses[name]
            seen: dict[str, Word] = {}
            for piece in pieces:
                for term in analysis[piece]:
                    if (word := seen.get(term)) is not None:  # Typed n times, a word weighs √n.
                        word.boost = math.hypot(word.boost, 1)
                    else:
                        seen[term] = Word(options, piece, name, term)
            words += seen.values()
        q, model = Expanded(query.Or(words)), snapshot.model
        q.free, q.typed, q.options = True, text if strength or prefix else "", options
        if model and model.ranking.retrieval == "near" and words and strength:
            # The text's clusters answer. Its words add no score, but serve highlights.
            words = [word.with_boost(0) for word in words]
            q = query.AndMaybe(MoreLikeThis(text=text, top=None), query.Or(words))
        return self.search(q, limit=limit, filter=filter, prefix=prefix, **kwargs)

    @guarded
    def complete(
        self, text: str, limit: int = 10, filter: Any = None, *, mask: Any = None
    ) -> list[str]:
        """Return the likeliest ways to finish a text. An allowed document has the words of each."""
        limits.check_text(text, limits.QUERY_CHARACTERS, "query")
        if not isinstance(limit, int) or limit < 1:
            raise HypergeoError(f"The limit must be a whole number from 1 up, not {limit!r}.")
        return suggesting.suggestions(self._speller(filter, mask), text, limit)

    def more_like(
        self,
        docnum: int | None = None,
        fieldname: str | None = None,
        text: str | None = None,
        top: int | None = 10,
        numterms: Any = None,
        model: Any = None,
        normalize: Any = None,
        filter: Any = None,
        *,
        mask: Any = None,
        any_seed: bool = False,
    ) -> Results:
        """Find the documents most like one in the index, or like a text.

        Given both, the text stands for the document. `numterms`, `model` and `normalize` belong
        to Whoosh's method of key terms, and are ignored.
        """
        q = like(docnum, fieldname, text, top, any_seed)
        return self.search(q, limit=top, filter=filter, mask=mask)

    @guarded
    def related(self, word: str, filter: Any = None, *, mask: Any = None) -> Related:
        """Return the (word, weight) pairs that may stand for a word, the strongest first."""
        limits.check_text(word, limits.QUERY_CHARACTERS, "word")
        return explaining.related(self._speller(filter, mask), word)

    @guarded
    def expansions(
        self, q: query.Query, filter: Any = None, *, mask: Any = None
    ) -> dict[str, Related]:
        """Return the relatives of each word that a query expands."""
        return explaining.expansions(self._speller(filter, mask), q)

    def synonyms(
        self, filter: Any = None, *, mask: Any = None, spellings: bool = False
    ) -> Iterator[tuple[str, Related]]:
        """Yield every word or phrase that has relatives, with them.

        With `spellings`, a word comes once for each way in which the documents write it.
        """
        return explaining.synonyms(self._speller(filter, mask), spellings)

    @guarded
    def explain(
        self, q: query.Query, docnum: int, filter: Any = None, *, mask: Any = None
    ) -> list[Match]:
        """Tell which typed words an allowed document has, and through which related words."""
        return explaining.explain(self._speller(filter, mask), q, docnum)

    def atlas(self, filter: Any = None, mask: Any = None) -> Atlas:
        """Return the two maps, for browsing."""
        return Atlas(self.snapshot, self.allowed(filter, mask))

    def classifier(self, fieldname: str, filter: Any = None, *, mask: Any = None) -> Classifier:
        """Label the document map's nodes from a stored field, to classify new texts."""
        return Classifier(self.atlas(filter, mask), fieldname)

    def _speller(self, filter: Any, mask: Any) -> Speller:
        return Speller(self.snapshot, self.allowed(filter, mask))


# What Whoosh's searcher has copied from its reader, and so would still reach.
_CLOSED = dict.fromkeys(
    "stored_fields all_stored_fields has_vector vector vector_as lexicon field_terms frequency "  # noqa: SIM905
    "doc_frequency term_info doc_field_length corrector iter_docs".split(),
    closed,
) | {"subsearchers": None, "leafreaders": None}


def _steered(strength: float | None, without: tuple[str, ...], q: query.Query) -> query.Query:
    if isinstance(q, Word | Beginning | Expanded) and (old := q.options):
        strength = old.strength if strength is None else strength
        options = copy.replace(old, strength=strength, without=old.without + without)
        return altered(q, options=options)
    return q
