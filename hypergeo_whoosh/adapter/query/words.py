"""From a `Word` of a query to what the ranking looks up, or else to terms that Whoosh can score."""

import re
from functools import partial

import numpy as np
from whoosh import query

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.tree import Word
from hypergeo_whoosh.core.model.impacts import BM25, FULL
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import best_of
from hypergeo_whoosh.core.ranking.hits import Hits, reduce
from hypergeo_whoosh.core.ranking.scoring import Sought
from hypergeo_whoosh.core.ranking.slots import Run, Runs
from hypergeo_whoosh.core.ranking.thesaurus import RELATIVE_SHARE

_FORM_SHARE = 0.85  # The same for another inflection.
_LETTERS = re.compile(r"\W*([^\W\d_]+)\W*")


def reach_of(precise: bool | None, under_and: bool) -> Grade:
    """Return the last grade of relative that makes a hit."""
    return Grade.STAND_IN if (under_and if precise is None else precise) else Grade.RELATIVE


def look_up(
    snapshot: Snapshot,
    allowed: Allowed,
    q: Word,
    boost: float,
    reach: Grade,
    bm25: BM25,
    pinned: bool,
) -> Sought | None:
    """Return None for a word that is to be searched as a plain term.

    `pinned` says that it is part of a phrase with a pin.
    """
    dictionary, options = snapshot.dictionaries.get(q.fieldname), q.options
    if dictionary is None or not options.strength or boost <= 0:
        return None
    if snapshot.outgrown and not (q.alternatives or pinned or dictionary.thesaurus.pins(q.text)):
        return None  # Whoosh's own scores are the one way to be sure of doing no worse.
    entry = dictionary.entry(q.text, allowed, options.without, bm25)
    if q.alternatives:
        entries = partial(dictionary.entry, allowed=allowed, bm25=bm25)
        entry = best_of(dictionary, entry, q.alternatives, entries)
    written = entry.spelt and _LETTERS.fullmatch(q.source)
    # Capitals make a keyword of a stop word: HAVING, WHO.
    stop = entry.stop and not (len(q.source) > 1 and q.source.isupper())
    return Sought(
        dictionary,
        entry,
        written[1].lower() if written else "",
        boost,
        options.strength,
        reach,
        stop,
    )


def forms_of(snapshot: Snapshot, q: Word, allowed: Allowed | None = None) -> list[query.Query]:
    """Return a word's own terms, for a weighting or a reader that only Whoosh can score."""
    thesaurus, forms = snapshot.thesauri.get(q.fieldname), list[str]()
    if thesaurus and q.options.strength:
        if not (allowed and (dictionary := snapshot.dictionaries.get(q.fieldname))):
            forms = thesaurus.forms(q.text)
        elif (word := dictionary.entry(q.text, allowed).word) >= 0:
            forms = dictionary.forms(word)
    others = [
        query.Term(q.fieldname, form, boost=q.boost * _FORM_SHARE)
        for form in forms
        if form != q.text
    ]
    return [q.as_term(), *others, *_alternatives(q)]


def stand_ins_of(snapshot: Snapshot, q: Word) -> list[query.Query]:
    """Return the terms of a word's stand-ins, for a writer's buffer, which has no cache."""
    thesaurus, boost = (
        snapshot.thesauri.get(q.fieldname),
        RELATIVE_SHARE * q.boost * q.options.strength,
    )
    return [
        query.Term(q.fieldname, form, boost=boost * relative.weight)
        for relative in (
            thesaurus.relatives(q.text, q.options.without) if thesaurus and boost else ()
        )
        if relative.grade == Grade.STAND_IN
        for form in relative.forms
    ]


def with_relatives(snapshot: Snapshot, own: Hits, word: Sought) -> Hits:
    """Add the documents that only a word's relatives match, below all those that have it.

    This is for a weighting other than BM25F. Reading each relative's postings would be slow.
    """
    runs: list[Run] = [
        (slots[bounds[1] : end], impacts[bounds[1] : end], 1 / FULL, segment)
        for slots, impacts, bounds, segment in word.entry.rows
        if bounds[1] < (end := bounds[word.reach + 1])
    ]
    if not runs:
        return own
    related = snapshot.collection.slots.total(Runs(runs, [], [], []))
    lowest = own.scores.min() if len(own) else word.boost
    shares = np.minimum(2 * RELATIVE_SHARE * word.strength * related.scores, 0.99)
    scores = np.concatenate([own.scores, lowest - abs(lowest) * (1 - shares)])
    return reduce(np.maximum, np.concatenate([own.docs, related.docs]), scores)


def _alternatives(q: Word) -> list[query.Query]:
    return [
        query.Phrase(q.fieldname, [*terms], boost=q.boost * share)
        if terms[1:]
        else query.Term(q.fieldname, terms[0], boost=q.boost * share)
        for terms, share in q.alternatives
    ]
