"""Queries with a word that is still being typed: `prefix=True`, and `configurat*`."""

from typing import Any

from whoosh import query

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.tree import Beginning, Root, Word, altered, asked_for, changed
from hypergeo_whoosh.adapter.spelling import completing
from hypergeo_whoosh.adapter.spelling.context import Context
from hypergeo_whoosh.adapter.spelling.wordbook import Wordbook, knows
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import Alternative
from hypergeo_whoosh.core.text.stopwords import FUNCTION_WORDS

_WHOLE = 3.0  # A word that is whole as typed counts as if this many times more documents had it.
_FLATNESS = 0.1  # A completion's share of the score is its share of the support, to this power.


def completed(snapshot: Snapshot, allowed: Allowed, root: Root, tails: list[str]) -> Root:
    """Let a query's last word find whatever it may become."""
    book, (*before, piece) = Wordbook.of(snapshot), root.typed.split()
    if root.free:
        root = _with_last_word(snapshot, root, piece)
    last = [leaf for leaf in asked_for(root) if _is_last(leaf, root, piece)]
    new = {
        id(word): _by_stock(snapshot, allowed, word, tails[0].rpartition("-")[2])
        for word in last
        if word.fieldname not in book.dictionaries or not word.options.strength
    }
    for fields in book.alike({word.fieldname for word in last if id(word) not in new}):
        words = [word for word in last if word.fieldname in fields]
        for tail in tails:
            head = piece[: -len(tail)]
            context = Context(book, allowed, [*before, head] if head else before)
            # "wi-f" may be a whole besides its parts. Any other name is completed in one way only.
            if _complete(tail, fields, words, context, new) and "-" not in tail:
                break
    for word in last:
        if not word.text:
            new.setdefault(id(word), query.NullQuery)
    return changed(root, lambda q: new.get(id(q), q)) if new else root


def _complete(
    tail: str, fields: list[str], words: list[Word], context: Context, new: dict[int, query.Query]
) -> bool:
    """Put the completed word of each field into `new`, and tell whether there was any."""
    found = completing.completions(tail, fields, context)
    if context.before and tail.lower() in FUNCTION_WORDS:  # It is most likely finished.
        found = {t: n for t, n in found.items() if any(context.is_beside(f, t) for f in fields)}
    if not found:
        return False
    is_whole = "-" in tail
    terms = context.book.analyses[fields[0]][completing.plain(tail) if is_whole else tail]
    own = terms[0] if terms else None
    for name in fields:
        mine = [word for word in words if word.fieldname == name and id(word) not in new]
        # If none is the tail's own, the analyzer dropped it or gave only the whole name.
        for word in ([word for word in mine if word.text == own] or mine * (not is_whole))[-1:]:
            new[id(word)] = _with_completions(context, word, own, found)
    return True


def _with_last_word(snapshot: Snapshot, root: Root, piece: str) -> Root:
    """An analyzer drops "the" and "t", but they may be the beginning of "theory"."""
    assert root.options
    missing = [name for name in snapshot.fields if not snapshot.analyses[name][piece]]
    added = [Word(root.options, piece, name, "") for name in missing]
    return altered(root, child=query.Or([*root.child.children(), *added])) if added else root


def _is_last(leaf: Any, root: Root, piece: str) -> bool:
    if type(leaf) is not Word:
        return False
    if root.free or root.normal:
        return leaf.source == piece
    return leaf.endchar == len(root.typed)


def _with_completions(
    context: Context, word: Word, own: str | None, found: dict[str, float]
) -> Word:
    """The likeliest completion becomes the word, and the others its alternatives."""
    dictionary, allowed = context.book.dictionaries[word.fieldname], context.allowed
    support = dict(found)
    if word.text != own and word.text and knows(dictionary, word.text, allowed):
        support[word.text] = max(support.values()) * _WHOLE  # "wi" of "wi-f" is finished.
    elif own and knows(dictionary, own, allowed):
        support[own] = _WHOLE * support.get(own, max(support.values()))
    likeliest = max(support, key=support.__getitem__)
    most = support.pop(likeliest)
    others = (Alternative((term,), (n / most) ** _FLATNESS) for term, n in support.items())
    return altered(word, text=likeliest, alternatives=(*word.alternatives, *others))


def _by_stock(snapshot: Snapshot, allowed: Allowed, word: Word, tail: str) -> query.Query:
    """Complete a word that only Whoosh's own scores may rank."""
    beginning = Beginning(word.options, tail, word.fieldname, tail.lower(), word.boost)
    found = [word, beginning.as_term(), *_outgrown(snapshot, allowed, beginning)]
    return query.DisjunctionMax(found if word.text else found[1:])


def grown(snapshot: Snapshot, allowed: Allowed, q: Any) -> query.Query:
    """For a `Beginning`, return Whoosh's own prefix query with the stems that it misses."""
    if type(q) is not Beginning:
        return q
    terms = _outgrown(snapshot, allowed, q) if q.options.strength else []
    return query.Or([q.as_term(), *terms]) if terms else q.as_term()


def _outgrown(snapshot: Snapshot, allowed: Allowed, q: Beginning) -> list[query.Term]:
    stems = {
        shelf.cache.terms[term]
        for shelf in Wordbook.of(snapshot).within([q.fieldname])
        for term in completing.outgrown(shelf, q.source.lower(), allowed)
    }
    missed = sorted(stem for stem in stems if not stem.startswith(q.text))
    return [query.Term(q.fieldname, stem, boost=q.boost) for stem in missed]
