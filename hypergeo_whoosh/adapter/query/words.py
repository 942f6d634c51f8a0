"""From a `Word` of a query to what the ranking looks up, or else to terms that Whoosh can score."""

import re
from functools import partial

from whoosh import query

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.tree import Word
from hypergeo_whoosh.core.model.impacts import BM25
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.alternatives import best_of
from hypergeo_whoosh.core.ranking.scoring import Sought
from hypergeo_whoosh.core.ranking.thesaurus import RELATIVE_SHARE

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


def spelt_out(
    snapshot: Snapshot, q: Word, allowed: Allowed | None = None, reach: Grade = Grade.STAND_IN
) -> list[query.Query]:
    """Return a word's terms with boosts, for a weighting or a reader that only Whoosh can score."""
    thesaurus, options = snapshot.thesauri.get(q.fieldname), q.options
    if thesaurus is None or not options.strength:
        return [q.as_term(), *_alternatives(q)]
    if allowed and (dictionary := snapshot.dictionaries.get(q.fieldname)):
        word = dictionary.entry(q.text, allowed).word
        forms = dictionary.forms(word) if word >= 0 else []
        relatives = dictionary.relatives(q.text, allowed, options.without)
    else:
        forms, relatives = thesaurus.forms(q.text), thesaurus.relatives(q.text, options.without)
    boosts = dict.fromkeys(forms, 1 - thesaurus.model.ranking.form_share) | {q.text: 1.0}
    for relative in relatives:
        if relative.grade <= reach:
            boosts |= dict.fromkeys(
                relative.forms, RELATIVE_SHARE * options.strength * relative.weight
            )
    terms = [query.Term(q.fieldname, term, boost=q.boost * boost) for term, boost in boosts.items()]
    return terms + _alternatives(q)


def _alternatives(q: Word) -> list[query.Query]:
    return [
        query.Phrase(q.fieldname, [*terms], boost=q.boost * share)
        if terms[1:]
        else query.Term(q.fieldname, terms[0], boost=q.boost * share)
        for terms, share in q.alternatives
    ]
