"""From the query that was typed to the one that is searched: respelt, completed and joined up.

A *piece* is what was typed between two spaces. It is the `source` of one or more `Word`s.
"""

from functools import partial
from itertools import pairwise
from typing import Any

from whoosh import query

from hypergeo_whoosh.adapter.index.fields import analysis_of
from hypergeo_whoosh.adapter.query import joining, unfinished
from hypergeo_whoosh.adapter.query.evaluator import Evaluator
from hypergeo_whoosh.adapter.query.pins import steered_words
from hypergeo_whoosh.adapter.query.tree import (
    Root,
    Word,
    altered,
    asked_for,
    changed,
    roots_in,
    words_in,
)
from hypergeo_whoosh.adapter.spelling import completing, compounds, respelling
from hypergeo_whoosh.adapter.spelling.context import Context
from hypergeo_whoosh.adapter.spelling.wordbook import Wordbook

_MOST_UNKNOWN = 32  # Words that are helped. A text with more is not about these documents.
_SHORT = 6  # Pieces. In a longer query, one known word that is written otherwise hardly matters.

type _Words = dict[str, list[Word]]  # Those of each piece.


class Revision:
    """`q` is the query to search for, and `corrected` its text if some words were `respelt`."""

    def __init__(
        self, evaluate: Evaluator, q: query.Query, typos: bool = True, prefix: bool = False
    ) -> None:
        self._evaluate, self._typos = evaluate, typos
        self._snapshot, self._allowed = evaluate.snapshot, evaluate.allowed
        self._unfinished = next(reversed([*roots_in(q)]), None) if prefix else None
        self._texts: list[str] = []
        self.respelt: dict[str, str] = {}
        self.q = q if q.is_leaf() else changed(q, self._revised, Root)
        self.corrected = " ".join(self._texts) if self.respelt else None

    def _revised(self, typed: Any) -> query.Query:
        if not isinstance(typed, Root):
            return typed
        if not typed.typed:  # It only holds other queries together.
            return altered(typed, child=changed(typed.child, self._revised, Root))
        self._book = Wordbook.of(self._snapshot)  # Not sooner: a stock query needs no caches.
        root, pieces = typed, typed.typed.split()
        tails = completing.tails(root.typed) if root is self._unfinished else []
        goes_on = bool(tails) and self._goes_on(root, tails)
        if not self._is_plain(pieces, goes_on):
            root = self._mended(root, pieces, goes_on, bool(tails))
        self._texts.append(root.typed)
        if tails:
            root = unfinished.completed(self._snapshot, self._allowed, root)
        if "*" in root.typed:
            root = changed(root, partial(unfinished.grown, self._snapshot, self._allowed))
        return root if root is typed else altered(root, original=typed.original or typed)

    def _is_plain(self, pieces: list[str], goes_on: bool) -> bool:
        """Tell at once that a text needs no help, if its pieces were seen before."""
        book, whole = self._book, pieces[:-1] if goes_on else pieces
        if not (self._allowed.everything and book.settled.issuperset(whole)):
            return False
        return len(pieces) > _SHORT or book.alone.issuperset([*whole, *pairwise(pieces)])

    def _mended(self, root: Root, pieces: list[str], goes_on: bool, is_open: bool) -> Root:
        """A last piece that `is_open` may be unfinished. If it `goes_on`, some word begins so."""
        book, allowed = self._book, self._allowed
        words: _Words = {}
        for leaf in root.child.children() if root.free else asked_for(root):
            if type(leaf) is Word and leaf.options.strength and leaf.fieldname in book.dictionaries:
                words.setdefault(leaf.source, []).append(leaf)
        unknown = []
        for piece in *words, *(piece for piece in pieces if piece not in words):
            if allowed.everything and piece in book.settled:
                continue
            if piece not in words:
                if book.drops(piece):
                    book.settled.add(piece)
                    book.alone.add(piece)
            elif goes_on and piece == pieces[-1]:
                continue
            elif book.lacks(piece, allowed):
                unknown.append(piece)
            elif allowed.everything:
                book.settled.add(piece)

        sought = (pieces, words) if len(pieces) <= _SHORT else ([], unknown[:_MOST_UNKNOWN])
        if writings := joining.other_writings(book, allowed, sought[0], sought[1], unknown):
            root = changed(root, partial(joining.with_writings, book, writings))
            unknown = [source for source in unknown if source not in writings]
        if not unknown:
            return root

        steered = steered_words(self._snapshot, root)
        unknown = [source for source in unknown[:_MOST_UNKNOWN] if source not in steered]
        unknown = [source for source in unknown if not self._is_matched(root, source)]
        wanted = [each for each in unknown if self._typos and words[each][0].options.typos]
        meant = self._meant(root, words, wanted, is_open) if wanted else {}
        parts = {
            each: compounds.parts(book, allowed, each) for each in unknown if each not in meant
        }
        if any(parts.values()):
            root = changed(root, partial(joining.by_parts, book, parts))
        if not meant:
            return root
        respelt = changed(root, partial(self._respelt, meant))
        return altered(respelt, typed=_retyped(root, words, meant))

    def _goes_on(self, root: Root, tails: list[str]) -> bool:
        fields = self._snapshot.fields if root.free else {w.fieldname for w in words_in(root)}
        context = Context(self._book, self._allowed, ())
        return any(completing.begins_a_word(tail, fields, context) for tail in tails)

    def _is_matched(self, root: Root, source: str) -> bool:
        """Tell whether a field outside the model, or a pattern beside it, finds a word."""
        dictionaries = self._book.dictionaries
        if root.free and dictionaries.keys() >= {*self._snapshot.fields}:
            return False
        for leaf in asked_for(root):
            if isinstance(leaf, query.Wildcard | query.Prefix):
                rival = leaf.text.strip("*") == source.lower()
            else:
                rival = type(leaf) is Word and leaf.source == source
                rival = rival and leaf.fieldname not in dictionaries
            if rival and self._allowed.any(self._evaluate(leaf).docs):
                return True
        return False

    def _meant(
        self, root: Root, words: _Words, unknown: list[str], is_open: bool
    ) -> dict[str, str]:
        """Respell some pieces from left to right, each with the help of the others."""
        # The tree has its words field by field, and a field may lack some.
        places = {piece: place for place, piece in enumerate(root.typed.split())}
        sources = (
            sorted(words, key=places.__getitem__) if words.keys() <= places.keys() else [*words]
        )
        found = {}
        for source in unknown:
            at, fields = sources.index(source), {word.fieldname for word in words[source]}
            context = Context(self._book, self._allowed, sources[:at], sources[at + 1 :])
            is_last = is_open and root.typed.endswith(source)
            meant = (completing if is_last else respelling).respelt(source, fields, context)
            if meant != source:
                found[source] = sources[at] = meant
                self.respelt |= respelling.differences(source, meant)
            elif self._allowed.everything and respelling.is_sound(source.lower()):
                self._book.settled.add(source)
        return found

    def _respelt(self, found: dict[str, str], q: Any) -> query.Query:
        if type(q) is not Word or (meant := found.get(q.source)) is None:
            return q
        analysis = self._snapshot.analyses.get(q.fieldname)
        if analysis is None:
            analysis = analysis_of(self._snapshot.schema[q.fieldname])
        old, new = analysis[q.source], analysis[meant]
        if not new:  # It was a stop word, which the field leaves out.
            return query.NullQuery
        if q.text in new:
            return altered(q, source=meant)
        if len(old) == len(new) and q.text in old:
            return altered(q, source=meant, text=new[old.index(q.text)])
        return altered(q, source=meant, text=next((t for t in new if t not in old), new[0]))


def _retyped(root: Root, words: _Words, meant: dict[str, str]) -> str:
    """Return the text with its respelt pieces. Where one is also quoted or negated, that stays."""
    text = root.typed
    if root.free or root.normal:
        return (
            " ".join(meant.get(piece, piece) for piece in text.split()) + " " * text[-1].isspace()
        )
    places = {(word.startchar or 0, source) for source in meant for word in words[source]}
    for start, source in sorted(places, reverse=True):
        if (at := text.find(source, start)) >= 0:
            text = text[:at] + meant[source] + text[at + len(source) :]
    return text
