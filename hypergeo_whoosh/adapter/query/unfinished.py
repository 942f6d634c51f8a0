"""Queries with a word that is still being typed: `prefix=True`, and `configurat*`."""

from typing import Any

from whoosh import query

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.tree import Beginning, Root, Word, altered, asked_for, changed
from hypergeo_whoosh.adapter.spelling import completing
from hypergeo_whoosh.adapter.spelling.context import Context, Headcount
from hypergeo_whoosh.adapter.spelling.wordbook import Wordbook, knows
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import Alternative
from hypergeo_whoosh.core.text.stopwords import FUNCTION_WORDS

_LONGER = 0.8  # What longer words score beside one that is whole as typed, and is the likeliest.
_TELLING = 4  # With this many letters, nearly all completions are searched, so order matters less.
_BREVITY = 2  # A short word is likelier than a long one to have been cut just here.
_FLATNESS = 0.04  # A completion's share of the score is its share of the support, to this power.


def completed(snapshot: Snapshot, allowed: Allowed, root: Root) -> Root:
    """Let a query's last word find whatever it may become."""
    book, (*before, piece) = Wordbook.of(snapshot), root.typed.split()
    tails = completing.tails(root.typed)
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
            kind = Context if len(tail) < _TELLING else Headcount
            context = kind(book, allowed, [*before, head] if head else before)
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
    """Put each field's word into `new` as its likeliest completion, with the others beside it."""
    found = completing.completions(tail, fields, context)
    if context.before and tail.lower() in FUNCTION_WORDS:  # It is most likely finished.
        found = {t: n for t, n in found.items() if any(context.is_beside(f, t) for f in fields)}
    if not found:
        return False
    is_whole = "-" in tail
    terms = context.book.analyses[fields[0]][completing.plain(tail) if is_whole else tail]
    own = terms[0] if terms else None
    dictionaries = [context.book.dictionaries[name] for name in fields]
    # A word with a pin, or one that documents have only in other forms, stays the word.
    if (
        own
        and (own not in found or dictionaries[0].thesaurus.pins(own))
        and any(knows(dictionary, own, context.allowed) for dictionary in dictionaries)
    ):
        found[own] = 2 * max(found.values())
    likeliest = max(found, key=found.__getitem__)
    most = found.pop(likeliest)
    share = _LONGER if likeliest == own else 1
    others = [Alternative((term,), share * (n / most) ** _FLATNESS) for term, n in found.items()]
    for name in fields:
        mine = [word for word in words if word.fieldname == name and id(word) not in new]
        # If none is the tail's own, the analyzer dropped it or gave only the whole name.
        for word in ([word for word in mine if word.text == own] or mine * (not is_whole))[-1:]:
            kept = [Alternative((word.text,))] if word.text and word.text != own else []
            alternatives = (*word.alternatives, *kept, *others)
            new[id(word)] = altered(word, text=likeliest, alternatives=alternatives)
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
