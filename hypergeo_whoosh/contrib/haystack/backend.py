"""Haystack's Whoosh backend, with its searches sent through the maps. Writing stays its own."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from warnings import warn

from django.conf import settings
from haystack import connections
from haystack.backends import BaseEngine, log_query
from haystack.backends.whoosh_backend import WhooshSearchBackend
from haystack.constants import DJANGO_CT, ID
from haystack.utils import get_identifier, get_model_ct
from whoosh import query
from whoosh.searching import ResultsPage

import hypergeo_whoosh as hg
from hypergeo_whoosh.contrib.haystack import answers
from hypergeo_whoosh.contrib.haystack.conditions import NOTHING, Parser, joined
from hypergeo_whoosh.contrib.haystack.queries import HypergeoSearchQuery, parse, typed_text
from hypergeo_whoosh.contrib.retyping import retyped
from hypergeo_whoosh.errors import LimitError, ModelError

# Haystack makes a backend for each thread, and they should not each load the model.
_attached: dict[tuple[object, ...], hg.Hypergeo] = {}


class HypergeoSearchBackend(WhooshSearchBackend):
    def __init__(self, connection_alias: str, **options: Any) -> None:
        super().__init__(connection_alias, **options)
        self.model_dir = options.get("MODEL_DIR")
        self.expansion = options.get("EXPANSION", {})
        self.typos = options.get("TYPOS", True)
        self.encoder = options.get("ENCODER")
        self.similar_limit = options.get("SIMILAR_LIMIT", 100)
        self.similar_fields = options.get("SIMILAR_FIELDS")

    def setup(self) -> None:
        super().setup()
        self.__dict__.pop("geo", None)

    @cached_property
    def geo(self) -> hg.Hypergeo:
        """The maps of the document field, or else of the other text fields."""
        if not self.setup_complete:
            self.setup()
        name = self.content_field_name
        fields = None if self.schema[name].self_parsing() else [name]  # N-grams are not words.
        attach = partial(hg.attach, self.index, fields, self.model_dir, encoder=self.encoder)
        if not self.use_file_storage:
            return attach()
        indexes = connections[self.connection_alias].get_unified_index().get_indexes()
        # The classes of the indexes make the schema.
        key = self.path, self.model_dir, id(self.encoder), *map(type, indexes.values())
        if key not in _attached:
            _attached[key] = attach()
        return _attached[key]

    def update(self, index: Any, iterable: Sequence[Any], commit: bool | None = None) -> None:
        super().update(index, iterable)  # Whoosh always commits.
        # update_index names `commit`, even for a last batch of one. A realtime save does not.
        if commit is not None or len(iterable) > 1:
            self._place()

    def optimize(self) -> None:
        super().optimize()
        self._place()

    def _place(self) -> None:
        """Place a large write on disk now, so that each web worker need not do it in memory."""
        with suppress(ModelError):  # The write has succeeded, and searches will warn of this.
            self.geo.update()

    def delete_index(self) -> None:
        """Delete the documents, and keep what was learned from them."""
        if not self.use_file_storage or not Path(self.path).exists():
            super().delete_index()
            return
        for pattern in "_MAIN_*", "MAIN_*":  # The table of contents first, then the segments.
            for path in Path(self.path).glob(pattern):
                path.unlink()
        self.setup()

    def build_filter(
        self,
        narrow_queries: Iterable[str] | None = None,
        models: Iterable[type] | None = None,
        limit_to_registered_models: bool | None = None,
    ) -> Any:
        """Return the filter that these make. `self.parser` is Haystack's and never expands."""
        if limit_to_registered_models is None:
            limit_to_registered_models = getattr(
                settings, "HAYSTACK_LIMIT_TO_REGISTERED_MODELS", True
            )
        parser = Parser(self.parser)
        parts = [parser.text(text).q or NOTHING for text in sorted(map(str, narrow_queries or ()))]
        kinds = [get_model_ct(model) for model in models or ()]
        if kinds := kinds or (self.build_models_list() if limit_to_registered_models else []):
            parts.append(query.Or([query.Term(DJANGO_CT, kind) for kind in sorted(kinds)]))
        return joined(query.And, parts)

    @log_query
    def search(self, query_string: str, **params: Any) -> dict[str, Any]:
        if len(text := str(query_string)) < 2 and text != "*":
            return {"results": [], "hits": 0}
        plugin = self.geo.plugin(**self.expansion)
        try:
            q, allowed = parse(query_string, Parser(self.parser, plugin))
            with self.geo.searcher() as searcher:
                if not searcher.trained:
                    params |= self._stock_slice(**params)
                return self._answer(searcher, q, allowed, typed_text(query_string), **params)
        except LimitError:
            if not self.silently_fail:
                raise
            self.log.exception("Refused a query")
            return {"results": [], "hits": 0}

    def more_like_this(
        self,
        model_instance: Any,
        additional_query_string: str | None = None,
        *,
        similar_fields: Iterable[str] | str | None = None,
        **params: Any,
    ) -> dict[str, Any]:
        with self.geo.searcher() as searcher:
            allowed = self._as_filter(additional_query_string)
            docnum = searcher.document_number(**{ID: get_identifier(model_instance)})
            if docnum is None:
                return {"results": [], "hits": 0}
            # Every slice is cut from the same list, so that none repeats or skips a document.
            fields = similar_fields or self.similar_fields
            similar = hg.MoreLikeThis(docnum, fields=fields, top=self.similar_limit, any_seed=True)
            return self._answer(searcher, similar, allowed, "", **params)

    def complete(self, text: str, limit: int, query_string: str, **params: Any) -> list[str]:
        """Finish a text with the words of the documents that a query finds."""
        with self.geo.searcher() as searcher:
            narrowed = self.build_filter(params.get("narrow_queries"), params.get("models"))
            allowed = joined(query.And, [narrowed, self._as_filter(query_string)])
            return searcher.complete(text, limit, allowed)

    def _as_filter(self, query_string: str | None) -> query.Query | None:
        if not query_string or query_string == "*":
            return None
        return joined(query.And, parse(query_string, Parser(self.parser)))

    def _stock_slice(
        self, start_offset: int | None = 0, end_offset: int | None = None, **_: Any
    ) -> dict[str, int]:
        """Until there is a model, answer as stock does: it moves a slice back to a page's start."""
        if not start_offset or end_offset is None or end_offset <= start_offset:
            return {}
        page, length = self.calculate_page(start_offset, end_offset)
        return {"start_offset": (page - 1) * length, "end_offset": page * length}

    def _answer(
        self,
        searcher: hg.Searcher,
        q: Any,
        allowed: query.Query | None,
        text: str,
        *,
        start_offset: int | None = 0,
        end_offset: int | None = None,
        sort_by: Sequence[str] | None = None,
        highlight: object = False,
        facets: Iterable[str] | None = None,
        date_facets: dict[str, Any] | None = None,
        query_facets: object = None,
        narrow_queries: Iterable[str] | None = None,
        models: Iterable[type] | None = None,
        limit_to_registered_models: bool | None = None,
        spelling_query: str | None = None,
        result_class: type | None = None,
        matching: Mapping[str, Any] = frozendict(),
        **_: Any,
    ) -> dict[str, Any]:
        if query_facets is not None:
            warn("Whoosh has no query facets.", stacklevel=2)
        groups = answers.groups(facets or (), date_facets or {})
        narrowed = self.build_filter(narrow_queries, models, limit_to_registered_models)
        allowed = joined(query.And, [narrowed, allowed])
        options = {"typos": self.typos, **matching}
        if text[-1:].isspace():  # The last word is finished, but Haystack drops the space.
            options["prefix"] = False
        results = searcher.search(
            q,
            limit=None if end_offset is None else max(end_offset, 1),
            filter=allowed,
            groupedby=groups or None,
            **options,
            **answers.order(sort_by or ()),
        )
        # A slice need not start on a page's boundary.
        page = ResultsPage(results, 1)
        page.offset, page.pagelen = start_offset or 0, results.scored_length()
        answer = self._process_results(
            page,
            result_class=result_class,
            facet_types={n: "dates" if n in (date_facets or ()) else "fields" for n in groups},
        )
        if corrected := retyped(text, results.respelt):
            answer["corrected"] = corrected
        if self.include_spelling:
            if spelling_query or not (options["typos"] and searcher.trained):
                corrected = answers.suggestion(
                    searcher, self.parser, spelling_query or text, allowed
                )
            answer["spelling_suggestion"] = corrected
        if highlight:
            answers.highlight(answer["results"], page, self.content_field_name)
        return answer

    def create_spelling_suggestion(self, query_string: str) -> str | None:
        """`_process_results` calls this with no text, since it cannot apply a filter."""
        return super().create_spelling_suggestion(query_string) if query_string else None


class HypergeoEngine(BaseEngine):
    backend = HypergeoSearchBackend
    query = HypergeoSearchQuery
