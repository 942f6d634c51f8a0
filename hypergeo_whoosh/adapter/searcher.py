"""Whoosh's searcher, answering from arrays, with free text, similarity and explanations added."""

import copy
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

from whoosh import query, searching
from whoosh.reading import ReaderClosed

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.browse import explaining
from hypergeo_whoosh.adapter.browse.atlas import Atlas
from hypergeo_whoosh.adapter.browse.classifying import Classifier
from hypergeo_whoosh.adapter.browse.explaining import Match, Related
from hypergeo_whoosh.adapter.index.attachment import Attachment, guarded
from hypergeo_whoosh.adapter.index.fields import analyze
from hypergeo_whoosh.adapter.internals.reader import open_reader
from hypergeo_whoosh.adapter.query.evaluator import Evaluator
from hypergeo_whoosh.adapter.query.filters import HeldCollector, allowed_by
from hypergeo_whoosh.adapter.query.queries import FreeText, MoreLikeThis, Options, Word, as_tuple
from hypergeo_whoosh.adapter.results.results import collect
from hypergeo_whoosh.adapter.spelling.readable import Speller
from hypergeo_whoosh.core.ranking.hits import Allowed
from hypergeo_whoosh.errors import HypergeoError


class Searcher(searching.Searcher):
    """Sees one commit and one model for as long as it is open. Use one for each thread.

    Every `filter` and `mask` may be a query, `Results`, a set of document numbers, any object
    with `__contains__`, or a function of a document's stored fields.
    """

    def __init__(self, attachment: Attachment, take_snapshot: Any = None, **kwargs: Any) -> None:
        reader = open_reader(attachment.ix)
        try:
            self.snapshot = (take_snapshot or attachment.snapshot)(reader)
        except BaseException:
            reader.close()
            raise
        self._attachment, self._options = attachment, Options(attachment)
        reader.hypergeo_snapshot = self.snapshot
        for index, leaf in enumerate(self.snapshot.leaves):
            leaf.reader.maps.nodes = partial(self.snapshot.nodes, index)
            leaf.reader.remember = leaf.segment.remember
        super().__init__(reader, fromindex=attachment.ix, **kwargs)

    def close(self) -> None:
        super().close()
        if self._closereader:
            # Without these cycles, its files are let go now, not when garbage is next collected.
            self.ixreader.__dict__.pop("hypergeo_snapshot", None)
            for leaf in self.snapshot.leaves:
                leaf.reader.maps.nodes = _closed

    def _subsearcher(self, reader: Any) -> searching.Searcher:
        return searching.Searcher(reader, fromindex=self._ix, weighting=self.weighting, parent=self)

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
        state = self.reader().generation(), segments, snapshot.stored, repr(snapshot.steering)
        return snapshot.shared.model_id, *state

    def refresh(self) -> Searcher:
        """Return this searcher if it is up to date; else close it and return a new one."""
        latest = Searcher(self._attachment, weighting=self.weighting)
        kept, dropped = (self, latest) if latest.identity == self.identity else (latest, self)
        dropped.close()
        return kept

    def allowed(self, filter: Any = None, mask: Any = None) -> Allowed:
        return allowed_by(self, self.snapshot, filter, mask)

    def collector(self, *args: Any, filter: Any = None, mask: Any = None, **kwargs: Any) -> Any:
        collector = super().collector(*args, **kwargs)
        if filter is None and mask is None:
            return collector
        return HeldCollector(collector, self.allowed(filter, mask))

    @guarded
    def search(
        self,
        q: query.Query,
        *,
        filter: Any = None,
        mask: Any = None,
        strength: float | None = None,
        without: Iterable[str] | str = (),
        **kwargs: Any,
    ) -> searching.Results:
        """Whoosh's `search`. For this query alone, `strength` replaces the plugin's (0 is off),
        and the words in `without` stand in for no other.
        """
        started = perf_counter()
        if not isinstance(q, query.Query):
            raise HypergeoError("search() takes a parsed query. For plain text, use search_text().")
        if self.is_closed:
            raise ReaderClosed
        if strength is not None or without:
            q = q.accept(partial(_steered, strength, as_tuple(without)))
        allowed = self.allowed(filter, mask)
        hits = Evaluator(self, self.snapshot, self.weighting, allowed)(q)
        results = collect(self, q, hits, allowed, **kwargs)
        results.allowed, results.restricted = filter, mask
        results.runtime = perf_counter() - started
        return results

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
        **kwargs: Any,
    ) -> searching.Results:
        """Search for a question or some keywords as people type them; nothing in it is syntax.

        A document on the same topic is found even if it shares no word. The other options are
        those of `search`.
        """
        limits.check_text(text, limits.QUERY_CHARACTERS, "query")
        options = self._options
        if strength != 1 or without:
            options = Options(self._attachment, strength, as_tuple(without))
        words = [
            Word(options, text, name, term, weight * count**0.5)
            for name, weight in self.snapshot.field_weights.items()
            for term, count in Counter(analyze(self.schema[name], text)).items()
        ]
        q, model = FreeText(query.Or(words)), self.snapshot.model
        if model and model.settings.retrieval == "near" and words and strength:
            # The text's clusters answer. Its words add no score, but serve highlights.
            words = [word.with_boost(0) for word in words]
            q = query.AndMaybe(MoreLikeThis(text=text, top=None), query.Or(words))
        return self.search(q, limit=limit, filter=filter, **kwargs)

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
    ) -> searching.Results:
        """Find the documents most like one in the index, or like a text.

        Given both, the text stands for the document. `numterms`, `model` and `normalize` belong
        to Whoosh's method of key terms, and are ignored.
        """
        if text or docnum is None:
            q = MoreLikeThis(text=text, fields=fieldname, top=top)
            q.excluded = frozenset(() if docnum is None else (docnum,))
        else:
            q = MoreLikeThis(docnum, fields=fieldname, top=top)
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

    def synonyms(self, filter: Any = None, *, mask: Any = None) -> Iterator[tuple[str, Related]]:
        """Yield every word that has relatives, with them."""
        return explaining.synonyms(self._speller(filter, mask))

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


def _closed() -> None:
    raise ReaderClosed


def _steered(strength: float | None, without: tuple[str, ...], q: query.Query) -> query.Query:
    if isinstance(q, Word):
        q, old = copy.copy(q), q.options
        strength = old.strength if strength is None else strength
        q.options = replace(old, strength=strength, without=old.without + without)
    return q
