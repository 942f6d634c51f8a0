"""Searching one whoosheer's index."""

import re
from bisect import bisect
from collections.abc import Sequence
from typing import Any

import flask_whooshee
from flask import current_app
from whoosh import fields, qparser, query
from whoosh.qparser import syntax

import hypergeo_whoosh as hg

# A match inside a longer word counts, but well below the word itself or a relative.
_SUBSTRING_SCORE = 0.1
_WRAPPED = re.compile(r"\*([^*?]+)\?*\*")  # A question mark at the end is punctuation.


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
        # Failing to read each word as a number would take longer than the search.
        useless = () if any(map(str.isdigit, text)) else fields.NUMERIC
        names = [name for name, field in cls.schema.items() if not isinstance(field, useless)]
        parser = qparser.MultifieldParser(names, geo.ix.schema, group=group)
        parser.add_plugin(geo.plugin(**app_of(cls).config.get("HYPERGEO_EXPANSION", {})))
        if match_substrings:
            parser.add_plugin(_WholeWords())
        with geo.searcher() as searcher:
            results = searcher.search(parser.parse(text).accept(_damped), limit=limit)
            if not values_of:
                return results
            return stored_values(searcher, values_of, [docnum for docnum, _ in results.items()])


class _WholeWords(qparser.Plugin):
    """Read `*word*` as `*word* OR word`, since only a whole word has relatives."""

    def filters(self, parser: qparser.QueryParser) -> list[tuple[Any, int]]:
        return [(self._add_words, 120)]  # Once the multifield plugin has given each its field.

    def _add_words(self, parser: qparser.QueryParser, group: syntax.GroupNode) -> syntax.GroupNode:
        for place, node in enumerate(group):
            if isinstance(node, syntax.GroupNode):
                self._add_words(parser, node)
            elif isinstance(node, qparser.WildcardPlugin.WildcardNode):
                found = _WRAPPED.fullmatch(node.text)
                if found and parser.schema[node.fieldname].scorable:
                    word = syntax.WordNode(found[1]).set_fieldname(node.fieldname)
                    word.set_range(node.startchar, node.endchar)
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


def stored_values(searcher: Any, fieldname: str, docnums: Sequence[int]) -> list[Any]:
    """Return a stored field's values. A search may want thousands, so each is read only once."""
    known = [
        (leaf, leaf.segment.remember(("stored", fieldname), dict))
        for leaf in searcher.snapshot.leaves
    ]
    starts = [leaf.start for leaf, _ in known]
    values = []
    for docnum in docnums:
        leaf, memory = known[bisect(starts, docnum) - 1]
        local = docnum - leaf.start
        if local not in memory:
            memory[local] = leaf.reader.stored_fields(local)[fieldname]
        values.append(memory[local])
    return values
