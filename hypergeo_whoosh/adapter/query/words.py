"""Score expanded words: from the cached impacts where they apply, else from Whoosh's postings."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy
from whoosh import query

from hypergeo_whoosh.adapter.index.segments import Leaf
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.postings import read_terms
from hypergeo_whoosh.adapter.query.queries import Word
from hypergeo_whoosh.core.arrays import Ints, Rows
from hypergeo_whoosh.core.model.impacts import BM25, SCALE, as_relatives, impacts
from hypergeo_whoosh.core.ranking.hits import NOTHING, Hits, distinct, union
from hypergeo_whoosh.core.ranking.thesaurus import Thesaurus

_DEFAULT = BM25()
_STAND_IN = 0.3  # Under a weighting that we cannot soften, what a relative's own score counts.


class Run(NamedTuple):
    """A word's impacts in one segment, whose passages are numbered from `start`."""

    passages: Ints
    impacts: Ints
    weight: float
    start: int


class Scored(NamedTuple):
    field: int
    runs: list[Run]
    boost: float


def read_word(snapshot: Snapshot, q: Word, boost: float, bm25: BM25) -> Scored | None:
    """Return a word's impacts, or None if it is to be searched as typed."""
    thesaurus, options = snapshot.thesauri.get(q.fieldname), q.options
    if thesaurus is None or not options.strength or boost <= 0:
        return None
    vocabulary, field = thesaurus.vocabulary, thesaurus.field
    word, form = vocabulary.find(q.text, thesaurus.stemmed)
    steered = thesaurus.is_steered(q.text, options.without)
    if word < 0 and not steered:
        return None
    weight = vocabulary.weights.item(word if word >= 0 else vocabulary.mapped - 1)
    weight *= (bm25.k1 + 1) / SCALE
    keys = [(word, weight)]
    if form >= 0:
        share = thesaurus.model.settings.form_share
        keys = [(word, weight * (1 - share)), (len(vocabulary) + form, weight * share)]

    runs, cached = [], not steered and bm25 == _DEFAULT
    starts = snapshot.pools[field].starts
    for index, placement in enumerate(snapshot.collection.placements):
        if placement and cached:
            rows = [placement.fields[field][key] for key, _ in keys]
        else:
            computed = _compute(snapshot.leaves[index], thesaurus, q, bm25)
            rows = [computed[0], computed[1]]
        for row, (_, part) in zip(rows, keys, strict=False):
            if row:
                runs.append(Run(*row, part, starts[index]))
    if options.strength != 1:
        runs = [part for run in runs for part in _weakened(run, options.strength)]
    return Scored(field, runs, boost)


def score(snapshot: Snapshot, words: Sequence[Scored]) -> Hits:
    """Add the words up in each passage, so that words which meet count for more."""
    parts = []
    for field, pool in enumerate(snapshot.pools):
        of_field = [word for word in words if word.field == field and word.runs]
        if of_field:
            # A boost that all share must not change how passages are pooled.
            common = min(word.boost for word in of_field)
            runs = [run for word in of_field for run in word.runs]
            weights = [r.weight * word.boost / common for word in of_field for r in word.runs]
            passages, values, sizes = _joined(runs)
            scores = np.array(weights, np.float32).repeat(sizes)
            scores *= np.abs(values, out=values)
            parts.append(pool.total(passages, scores).scaled(common))
    return union(parts, snapshot.size)


def matching(snapshot: Snapshot, words: Sequence[Scored], precise: bool) -> Hits:
    """Return the documents with any of the words, or a relative (a strong one if `precise`)."""
    docs = []
    for word in words:
        if word.runs:
            passages, values, _ = _joined(word.runs)
            strong = passages.compress((values & 1).astype(bool)) if precise else passages
            docs.append(snapshot.pools[word.field].docs(strong))
    return Hits.constant(distinct(np.concatenate(docs), snapshot.size)) if docs else NOTHING


def as_stock(snapshot: Snapshot, q: Word, precise: bool) -> query.Query:
    """Spell a word out in stock terms, for a weighting or a reader that only Whoosh can score."""
    thesaurus = snapshot.thesauri.get(q.fieldname)
    if thesaurus is None or not q.options.strength:
        return q.as_term()
    settings = thesaurus.model.settings
    boosts = dict.fromkeys(thesaurus.forms(q.text), 1 - settings.form_share) | {q.text: 1.0}
    for relative in thesaurus.relatives(q.text, q.options.without):
        if not precise or relative.weight >= settings.strong_weight:
            boosts |= dict.fromkeys(
                relative.forms, _STAND_IN * q.options.strength * relative.weight
            )
    terms = [query.Term(q.fieldname, term, boost=q.boost * boost) for term, boost in boosts.items()]
    return query.DisjunctionMax(terms) if len(terms) > 1 else terms[0]


def _joined(runs: Sequence[Run]) -> tuple[Ints, Ints, list[int]]:
    sizes = [len(run.impacts) for run in runs]
    passages = np.concatenate([run.passages for run in runs], dtype=np.intp)
    if any(starts := [run.start for run in runs]):
        passages += np.repeat(starts, sizes)
    return passages, np.concatenate([run.impacts for run in runs]), sizes


def _weakened(run: Run, strength: float) -> Iterator[Run]:
    for kept, factor in (run.impacts > 0, 1.0), (run.impacts < 0, strength):
        yield Run(run.passages[kept], run.impacts[kept], run.weight * factor, run.start)


def _compute(leaf: Leaf, thesaurus: Thesaurus, q: Word, bm25: BM25) -> Rows:
    """Work out the two rows that a cache would hold: the word's, and that of its typed form."""
    model, forms = thesaurus.model, thesaurus.forms(q.text)
    relatives = thesaurus.relatives(q.text, q.options.without)
    weights = {term: relative.weight for relative in relatives for term in relative.forms}

    def compute() -> Rows:
        mix = np.zeros((2, len(forms) + len(weights)), np.complex64)
        mix[0, : len(forms)] = mix[1, 0] = 1
        mix[0, len(forms) :] = as_relatives(np.array([*weights.values()]), model.settings)

        passages = leaf.passages(q.fieldname, model.settings)
        postings = read_terms(leaf.reader, q.fieldname, [*forms, *weights], positions=True)
        damping = bm25.damping(passages.sizes, model.fields[thesaurus.field].passage_size)
        return impacts(
            scipy.sparse.csr_array(mix), passages.tally(postings), damping, model.settings
        )

    # The words that users steer are the ones that they search for again and again.
    return leaf.segment.remember((q.fieldname, bm25, *forms, *weights.items()), compute)
