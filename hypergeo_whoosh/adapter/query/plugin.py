"""The parser plugin: marks the plain words of a query for expansion."""

import re
from collections.abc import Iterator
from contextvars import ContextVar
from functools import partial
from typing import Any

from whoosh import qparser, query
from whoosh.qparser import plugins, syntax

from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.adapter.index.fields import analysis_of, is_stemmed
from hypergeo_whoosh.adapter.query.queries import Expanded
from hypergeo_whoosh.adapter.query.tree import Beginning, Options, Word
from hypergeo_whoosh.analysis import HypergeoAnalyzer
from hypergeo_whoosh.core.model.nodes import CATEGORY, NODE

_PLAIN = re.compile(r"[\w\s]+")
_WORD = re.compile(r"\S+")
_REMEMBERED_WORDS = 20_000
# Whoosh shows a plugin the text only while it tags, and threads may share a parser.
_TEXT = ContextVar("text", default="")
_NODES = syntax.WordNode, plugins.PrefixPlugin.PrefixNode
_STOCK = {type(plugin) for plugin in qparser.QueryParser("", None).plugins} | {
    plugins.FuzzyTermPlugin,
    plugins.GtLtPlugin,
    plugins.MultifieldPlugin,
}


class ExpansionPlugin(plugins.Plugin):
    def __init__(self, options: Options) -> None:
        self.options = options
        self._shortcut: _Shortcut | None = None

    def taggers(self, parser: qparser.QueryParser) -> list[tuple[Any, int]]:
        return [(self, -1000)]

    def filters(self, parser: qparser.QueryParser) -> list[tuple[Any, int]]:
        return [
            (_name_map_fields, 90),  # Before Whoosh drops unknown fields.
            (_note_named_words, 105),  # Before MultifieldPlugin gives the other words fields too.
            (self._mark_words, 700),  # After the tree of operators is built.
        ]

    def match(self, parser: qparser.QueryParser, text: str, pos: int) -> syntax.SyntaxNode | None:
        """Check the limits, and take a query of nothing but plain words in one step."""
        if pos:
            return None
        limits.check_text(text, limits.QUERY_CHARACTERS, "query")
        _TEXT.set(text)
        if not (self.options.strength and _PLAIN.fullmatch(text)):
            limits.check_brackets(text)
            return None
        setup = parser.fieldname, parser.schema, parser.group, parser.termclass, [*parser.plugins]
        shortcut = self._shortcut
        if shortcut is None or shortcut.parser is not parser or shortcut.setup != setup:
            shortcut = self._shortcut = _Shortcut(parser, setup, self)
        q = shortcut.parse(text)
        return None if q is None else _Parsed(q).set_range(0, len(text))

    def _mark_words(self, parser: qparser.QueryParser, group: Any) -> Any:
        if len(group) == 1 and isinstance(group[0], _Parsed):
            return _Root([group[0]])
        expandable = self.options.strength and parser.termclass is query.Term
        fields = _default_fields(parser) if expandable else {}
        asked = [node for node in _expandable(group, 0, True) if not hasattr(node, "named")]
        nodes = [node for node in asked if node.qclass is None]
        if _are_all_stopped(parser, nodes) and len(nodes) == len([*_leaves(group)]):
            for node in nodes:
                node.removestops = False
        for node in asked:
            if (name := node.fieldname or parser.fieldname) not in fields:
                continue
            if node.qclass is None:
                node.qclass = partial(Word, self.options, node.text)
            elif node.qclass is query.Prefix and _has_stems(parser, name):
                node.qclass = partial(Beginning, self.options, node.text)
        return _Root([group])


def _leaves(node: Any) -> Iterator[Any]:
    if isinstance(node, _Once):
        yield from _leaves(node.node)
    elif isinstance(node, syntax.GroupNode):
        for child in node:
            yield from _leaves(child)
    else:
        yield node


def _note_named_words(parser: qparser.QueryParser, group: Any) -> Any:
    """A word with a field name stays as typed."""
    for node in _leaves(group):
        if type(node) in _NODES and node.fieldname:
            node.named = True
    return group


def _are_all_stopped(parser: qparser.QueryParser, nodes: list[syntax.WordNode]) -> bool:
    """Tell whether only stop words were typed, which an index may have all the same."""
    for node in nodes:
        name = node.fieldname or parser.fieldname
        field = parser.schema[name] if parser.schema and name in parser.schema else None
        if not (field and isinstance(field.analyzer, HypergeoAnalyzer)) or _terms(field, node.text):
            return False
    return True


def _has_stems(parser: qparser.QueryParser, name: str) -> bool:
    field = parser.schema[name] if parser.schema and name in parser.schema else None
    return bool(field and field.analyzer) and is_stemmed(field)


def _terms(field: Any, typed: str) -> list[str]:
    return list(field.process_text(typed, mode="query", tokenize=True, removestops=True))


def _default_fields(parser: qparser.QueryParser) -> dict[str, float]:
    for plugin in parser.plugins:
        if isinstance(plugin, plugins.MultifieldPlugin):
            return _boosts(plugin)
    return {parser.fieldname: 1.0}


def _boosts(multifield: plugins.MultifieldPlugin) -> dict[str, float]:
    return {name: multifield.boosts.get(name, 1.0) for name in multifield.fieldnames}


def _expandable(node: Any, depth: int, wanted: bool) -> Iterator[syntax.WordNode]:
    """Yield the words that are asked for, as opposed to excluded or part of a sequence."""
    if type(node) in _NODES and wanted:
        yield node
    elif isinstance(node, syntax.GroupNode):
        limits.check(depth, 2 * limits.NESTING, "levels of operators in the query")
        kinds = syntax.AndGroup, syntax.OrGroup, syntax.DisMaxGroup, syntax.BinaryGroup
        for index, child in enumerate(node):
            excluded = index and isinstance(node, syntax.AndNotGroup)
            yield from _expandable(
                child, depth + 1, wanted and isinstance(node, kinds) and not excluded
            )
        if isinstance(node, syntax.BinaryGroup):
            node.nodes = [_Once(child) for child in node]


def _name_map_fields(parser: qparser.QueryParser, group: Any) -> Any:
    """Let `dm_node:12` through, although the parser's schema has no such field."""
    nodes: list[Any] = []
    nesting = 0
    for node in group:
        if isinstance(node, syntax.GroupNode):
            _name_map_fields(parser, node)
        elif isinstance(node, syntax.Operator) and not node.grouptype.merging:
            nesting += 1
            limits.check(nesting, limits.OPERATORS, "NOT and similar operators in the query")
        named = nodes and isinstance(nodes[-1], syntax.FieldnameNode) and not node.is_ws()
        if named and nodes[-1].fieldname in (NODE, CATEGORY):
            node.set_fieldname(nodes.pop().fieldname)
        nodes.append(node)
    group.nodes = nodes
    return group


class _Root(syntax.GroupNode):
    def query(self, parser: qparser.QueryParser) -> Any:
        q = self[0].query(parser)
        if not q:
            return q
        root = q if isinstance(q, Expanded) else Expanded(q)
        root.typed = _TEXT.get()
        return root


class _Parsed(syntax.SyntaxNode):
    def __init__(self, q: Any) -> None:
        self.q = q

    def query(self, parser: qparser.QueryParser) -> Any:
        return self.q


class _Once(syntax.SyntaxNode):
    """Whoosh builds each side of a binary operator twice, which is exponential in a chain."""

    def __init__(self, node: Any) -> None:
        self.node, self.built = node, list[Any]()
        self.set_range(node.startchar, node.endchar)

    def query(self, parser: qparser.QueryParser) -> Any:
        self.built = self.built or [self.node.query(parser)]
        return self.built[0]


class _Shortcut:
    """Parses plain words as Whoosh would. Its tagging alone takes longer than our search."""

    def __init__(self, parser: qparser.QueryParser, setup: Any, plugin: ExpansionPlugin) -> None:
        self.parser, self.setup, self.options = parser, setup, plugin.options
        others = [other for other in parser.plugins if other is not plugin]
        boosts = self.boosts = _default_fields(parser)
        self.multifield = next((p for p in others if type(p) is plugins.MultifieldPlugin), None)
        schema = parser.schema
        self.usable = (
            all(type(other) in _STOCK for other in others)
            and any(type(other) is plugins.WhitespacePlugin for other in others)
            and all(getattr(other, "group", syntax.OrGroup) is syntax.OrGroup for other in others)
            and parser.termclass is query.Term
            and parser.group in (syntax.AndGroup, syntax.OrGroup)
            and schema is not None
            and all(name in schema and schema[name].analyzer for name in boosts)
            and not any(schema[name].self_parsing() for name in boosts)
        )
        self.fields = [(n, analysis_of(schema[n]), boosts[n]) for n in boosts if self.usable]
        # Of Whoosh's own syntax, only operators can be spelt in letters.
        operators = [other for other in others if type(other) is plugins.OperatorsPlugin]
        self.operators = [tagger.expr for other in operators for tagger, _ in other.ops]
        self.custom = any(
            not re.search("[A-Z]{2}", e.pattern) or e.flags & re.I for e in self.operators
        )
        self.terms: dict[str, list[tuple[str, str, float]] | None] = {}

    def parse(self, text: str) -> Any:
        """Return the normalised query, or None if Whoosh must parse this text."""
        if not self.usable or (self.multifield and _boosts(self.multifield) != self.boosts):
            return None
        if (self.custom or not text.islower()) and any(e.search(text) for e in self.operators):
            return None
        if len(self.terms) > _REMEMBERED_WORDS:
            self.terms = {}
        known, options = self.terms, self.options
        flat = self.parser.group is syntax.OrGroup or len(self.fields) == 1
        clauses: dict[Any, Any] = {}
        for match in _WORD.finditer(text):
            typed = match[0]
            terms = (
                known[typed] if typed in known else known.setdefault(typed, self._analyze(typed))
            )
            if terms is None:
                return None
            words = [Word(options, typed, *term) for term in terms]
            for term, word in zip(terms, words, strict=True):
                word.startchar, word.endchar = match.span()
                if flat:
                    clauses.setdefault(term, word)
            if words and not flat:
                clauses.setdefault(tuple(terms), words[0] if len(words) == 1 else query.Or(words))
        if not clauses:
            return None
        parts = list(clauses.values())
        root = Expanded(parts[0] if len(parts) == 1 else self.parser.group.qclass(parts))
        root.normal = True
        return root

    def _analyze(self, typed: str) -> list[tuple[str, str, float]] | None:
        terms = []
        for name, analysis, boost in self.fields:
            texts = analysis[typed] if analysis.is_stock else _terms(analysis.field, typed)
            if len(texts) > 1:
                return None
            terms += [(name, text, boost) for text in texts]
        return terms
