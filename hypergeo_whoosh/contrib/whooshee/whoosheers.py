"""Searching one whoosheer's index."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from typing import Any

import flask_whooshee
from flask import current_app
from whoosh import fields, qparser, query
from whoosh.qparser import syntax

import hypergeo_whoosh as hg

# A match inside a longer word counts, but well below the word itself or a relative.
_SUBSTRING_SCORE = 0.1
_WRAPPED = re.compile(r"\*([^*?]+)\?*\*")  # A question mark at the end is punctuation.
_LAST_WRAPPED = re.compile(r"\*(\w+)\*$")
WITNESSES = 16  # Enough that a filter seldom hides them all, and few enough to ask about at once.


@dataclass
class Call:
    """What a model query asks of `search` and learns from it.

    It travels beside the call, since an application may override `search` with its old signature.
    """

    options: dict[str, Any] = field(default_factory=dict)  # For the searcher.
    visible: Callable[[Any], bool] | None = None  # Tests a key.
    count: int | None = None
    respelt: Mapping[str, str] = field(default_factory=dict)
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
        geo, call = geo_of(cls), current_call.get(None)
        options = {"typos": app_of(cls).config.get("HYPERGEO_TYPOS", True)}
        options |= call.options if call else {}
        text = cls.prep_search_string(search_string, match_substrings)
        if options.get("prefix") and match_substrings:
            text = _LAST_WRAPPED.sub(r"\1", text)  # Its completions rank, as substrings do not.
        with geo.searcher() as searcher:
            q = _parser(cls, geo, searcher.schema, group, match_substrings, text).parse(text)
            q = q.accept(_damped) if match_substrings else q
            allowed = (
                KeyFilter(searcher, values_of, call.visible) if call and call.visible else None
            )
            results = searcher.search(q, limit=limit, filter=allowed, **options)
            if not values_of:
                return results
            if call:
                call.count, call.respelt = len(results), results.respelt
                if allowed is None:
                    holders = _holders(searcher, results.q, options.get("prefix", False))
                    call.witnesses += (searcher.values(values_of, each) for each in holders)
            return searcher.values(values_of, [docnum for docnum, _ in results.items()])


def _parser(
    whoosheer: Any, geo: hg.Hypergeo, schema: Any, group: type, substrings: bool, text: str
) -> qparser.QueryParser:
    """Return a parser for a text. It is kept, since it remembers how to analyse each word."""
    app = app_of(whoosheer)
    expansion = app.config.get("HYPERGEO_EXPANSION", {})
    # Failing to read each word as a number would take longer than the search.
    useless = () if any(map(str.isdigit, text)) else fields.NUMERIC
    kept, key = app.extensions["hypergeo"], (geo, group, substrings, useless, repr(expansion))
    if (parser := kept.get(key)) is None or parser.schema is not schema:
        names = [name for name, kind in whoosheer.schema.items() if not isinstance(kind, useless)]
        parser = qparser.MultifieldParser(names, schema, group=group)
        parser.add_plugins([geo.plugin(**expansion), *([_WholeWords()] if substrings else [])])
        kept[key] = parser
    return parser


@dataclass
class KeyFilter:
    """A searcher's filter, from a test of a row's key."""

    searcher: hg.Searcher
    fieldname: str
    test: Callable[[Any], bool]

    def __contains__(self, docnum: int) -> bool:
        return self.test(self.searcher.values(self.fieldname, [docnum])[0])


def _holders(searcher: hg.Searcher, q: query.Query, prefix: bool) -> Iterator[list[int]]:
    """Yield some documents that have each word. One that finds nothing at all is passed over."""
    words = defaultdict[str, list[Any]](list)
    for leaf in q.leaves():
        if isinstance(leaf, query.Term) and leaf.fieldname in searcher.fields:
            words[leaf.text].append(leaf)
    reader = searcher.reader()
    for place, (text, leaves) in enumerate(words.items(), 1):
        names = (leaf.fieldname for leaf in leaves if (leaf.fieldname, text) in reader)
        held = chain.from_iterable(reader.postings(name, text).all_ids() for name in names)
        docnums = list(islice(held, WITNESSES))
        if not docnums and prefix and place == len(words):
            longer = query.Or([query.Prefix(leaf.fieldname, text) for leaf in leaves])
            docnums = [hit.docnum for hit in searcher.search(longer, limit=WITNESSES)]
        if docnums or len(searcher.search(query.Or(leaves), limit=1)):
            yield docnums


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
        attached[whoosheer] = hg.attach(ix, encoder=app.config.get("HYPERGEO_ENCODER"))
    return attached[whoosheer]
