"""Searching one whoosheer's index."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any

import flask_whooshee
from flask import current_app
from whoosh import fields, qparser, query
from whoosh.qparser import syntax

import hypergeo_whoosh as hg

# A match inside a longer word counts, but well below the word itself or a relative.
_SUBSTRING_SCORE = 0.1
_WRAPPED = re.compile(r"\*([^*?]+)\?*\*")  # A question mark at the end is punctuation.
_WITNESSES = 16  # Enough that a filter seldom hides them all, and few enough to ask about at once.


@dataclass
class Call:
    """What a model query asks of `search` and learns from it.

    It travels beside the call, since an application may override `search` with its old signature.
    """

    options: dict[str, Any] = field(default_factory=dict)  # For the searcher.
    visible: Callable[[Any], bool] | None = None  # Tests a key.
    count: int | None = None
    # For each word that the search relied on, the keys of some rows that have it.
    witnesses: list[list[Any]] = field(default_factory=list)


current_call: ContextVar[Call] = ContextVar("current_call")


class AbstractWhoosheer(flask_whooshee.AbstractWhoosheer):
    @classmethod
    def search(
        cls,
        search_string: str,
        values_of: str = "",
        group: type = qparser.OrGroup,
        match_substrings: bool = True,
        limit: int | None = None,
    ) -> Any:
        """Search as Flask-Whooshee does, and for each word's relatives too."""
        geo = geo_of(cls)
        text = cls.prep_search_string(search_string, match_substrings)
        with geo.searcher() as searcher:
            # Failing to read each word as a number would take longer than the search.
            numbers = any(map(str.isdigit, text))
            parser = _parser(cls, geo, searcher.schema, group, match_substrings, numbers)
            q = parser.parse(text)
            q = q.accept(_damped) if match_substrings else q
            call = current_call.get(None)
            if call is None or not values_of:
                results = searcher.search(q, limit=limit, **(call.options if call else {}))
            else:
                allowed = call.visible and KeyFilter(searcher, values_of, call.visible)
                results = searcher.search(q, limit=limit, filter=allowed, **call.options)
                if allowed is None:
                    call.count = len(results)
                    call.witnesses += _witnesses(searcher, q, values_of)
            if not values_of:
                return results
            return searcher.values(values_of, [docnum for docnum, _ in results.items()])


def _parser(
    whoosheer: Any, geo: hg.Hypergeo, schema: Any, group: type, substrings: bool, numbers: bool
) -> qparser.QueryParser:
    useless = () if numbers else fields.NUMERIC
    names = [name for name, kind in whoosheer.schema.items() if not isinstance(kind, useless)]
    parser = qparser.MultifieldParser(names, schema, group=group)
    parser.add_plugin(geo.plugin(**app_of(whoosheer).config.get("HYPERGEO_EXPANSION", {})))
    if substrings:
        parser.add_plugin(_WholeWords())
    return parser


@dataclass
class KeyFilter:
    """A searcher's filter, from a test of a row's key."""

    searcher: hg.Searcher
    fieldname: str
    test: Callable[[Any], bool]

    def __contains__(self, docnum: int) -> bool:
        return self.test(self.searcher.values(self.fieldname, [docnum])[0])


def _witnesses(searcher: hg.Searcher, q: query.Query, key: str) -> Iterator[list[Any]]:
    """Yield some rows for each word. A word of no row counts only if it has relatives."""
    reader, holders = searcher.reader(), defaultdict[str, list[int]](list)
    for leaf in q.leaves():
        if isinstance(leaf, query.Term) and leaf.fieldname in searcher.fields:
            docnums = holders[leaf.text]
            if len(docnums) < _WITNESSES and (leaf.fieldname, leaf.text) in reader:
                docnums += islice(reader.postings(leaf.fieldname, leaf.text).all_ids(), _WITNESSES)
    for word, docnums in holders.items():
        if docnums or searcher.related(word):
            yield searcher.values(key, docnums)


class _WholeWords(qparser.Plugin):
    """Read `*word*` as `*word* OR word`, since only a whole word has relatives."""

    def filters(self, parser: qparser.QueryParser) -> list[tuple[Any, int]]:
        # Before Whoosh joins the stars to the text, and after it has given each word its field.
        return [(self._note_quotes, 40), (self._add_words, 120)]

    def _note_quotes(self, parser: qparser.QueryParser, group: Any) -> Any:
        for previous, node in pairwise([group, *group]):
            if isinstance(node, syntax.GroupNode):
                self._note_quotes(parser, node)
            elif isinstance(previous, qparser.PhrasePlugin.PhraseNode):
                node.quoted = True  # The closing star, which will take in the text before it.
        return group

    def _add_words(self, parser: qparser.QueryParser, group: Any) -> Any:
        for place, node in enumerate(group):
            if isinstance(node, syntax.GroupNode):
                self._add_words(parser, node)
            elif isinstance(node, qparser.WildcardPlugin.WildcardNode):
                found = _WRAPPED.fullmatch(node.text)
                if found and parser.schema[node.fieldname].scorable:
                    word = syntax.WordNode(found[1])
                    if hasattr(node, "quoted"):
                        word = qparser.PhrasePlugin.PhraseNode(found[1], node.startchar)
                    word.set_fieldname(node.fieldname).set_range(node.startchar, node.endchar)
                    group[place] = syntax.OrGroup([word, node])
        return group


def _damped(q: query.Query) -> query.Query:
    return query.ConstantScoreQuery(q, _SUBSTRING_SCORE) if type(q) is query.Wildcard else q


def app_of(owner: Any) -> Any:
    return getattr(owner, "app", None) or current_app


def geo_of(whoosheer: Any) -> hg.Hypergeo:
    app = app_of(whoosheer)
    ix = flask_whooshee.Whooshee.get_or_create_index(app, whoosheer)
    attached = app.extensions["hypergeo"]
    if whoosheer not in attached or attached[whoosheer].ix is not ix:
        attached[whoosheer] = hg.attach(ix)
    return attached[whoosheer]
