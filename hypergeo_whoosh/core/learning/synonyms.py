"""Synonyms by a pretrained encoder, without the opposites that it puts just as close."""

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Ints, Matrix, best_per_row, chunks, unit
from hypergeo_whoosh.core.learning.links import Links
from hypergeo_whoosh.core.model.relatives import Grade

_SYNONYMS = 3
_ALONE, _AGREED, _BLENDED = 0.78, 0.62, 0.5  # See `among_mapped`.
_SURE = 0.8  # To stand in.
_BETTER_THAN_NOTHING, _MARGIN = 0.45, 0.1  # See `for_absent`.
# No word has this many synonyms this close. An encoder heaps up the words that it does not know.
_CROWD, _CROWDED = 12, 0.72
_CONTRAST = 0.38  # Synonyms seldom differ along a line this close to that between two opposites.
# Two words that differ only by these beginnings are opposites: "encrypt", "decrypt".
_SIDES = "un in im ir il de dis non anti en ex up down over under hyper hypo pre post a".split()  # noqa: SIM905


def among_mapped(vectors: Matrix, blended: Matrix, usable: Bools) -> Links:
    """Link words that the encoder finds very close, or close with the index's agreement."""
    links = _nearest(vectors * usable[:, None], vectors * usable[:, None], np.arange(len(vectors)))
    agreed = np.vecdot(blended[links.words], blended[links.others]) > _BLENDED
    return links.where(links.cosines > np.where(agreed, _AGREED, _ALONE))


def for_absent(general: Matrix, vectors: Matrix, usable: Bools, own: Ints) -> Links:
    """Link general words to mapped ones, for when no document has them. `own` is their number.

    Such a word would find nothing, so the closest will do, and it stands in.
    """
    links = _nearest(general, vectors * usable[:, None], own)
    links = links.where(links.cosines > _BETTER_THAN_NOTHING)
    top = links.cosines[links.words.searchsorted(links.words)]
    links.grades[:] = Grade.STAND_IN
    return links.where(links.cosines > top - _MARGIN)


def opposed(links: Links, ours: Matrix, theirs: Matrix, contrasts: Matrix) -> Bools:
    """Tell which pairs differ as a known pair of opposites does. `contrasts` is (pairs, 2, dim).

    So "cheap" and "expensive" also rule out "cheap" and "costly", and in any language that the
    encoder knows.
    """
    lines, found = unit(contrasts[:, 0] - contrasts[:, 1]).T, []
    for span in chunks(len(links.words), 4096):
        differences = unit(ours[links.words[span]] - theirs[links.others[span]])
        found.append(np.abs(differences @ lines).max(axis=1) > _CONTRAST)
    return np.concatenate(found)


def negates(word: str, other: str) -> bool:
    stems = (
        {w, *(w.removeprefix(s) for s in _SIDES if len(w) > len(s) + 2)} for w in (word, other)
    )
    return not set.isdisjoint(*stems) or word.endswith("less") != other.endswith("less")


def _nearest(askers: Matrix, vectors: Matrix, own: Ints) -> Links:
    """Link each asker to the closest vectors but its `own`, the closest first."""
    found = []
    for span in chunks(len(askers), 512):
        cosines = askers[span] @ vectors.T
        rows = (own[span] >= 0).nonzero()[0]
        cosines[rows, own[span][rows]] = 0
        columns = best_per_row(cosines, _CROWD)
        top = np.take_along_axis(cosines, columns, axis=1)
        top[(top[:, -1] > _CROWDED) & (len(vectors) > _CROWD)] = 0
        found.append((columns[:, :_SYNONYMS], top[:, :_SYNONYMS]))
    others, cosines = map(np.concatenate, zip(*found, strict=True))
    words = np.arange(len(askers)).repeat(others.shape[1])
    grades = np.where(cosines > _SURE, Grade.STAND_IN, Grade.RELATIVE)
    return Links(words, others.ravel(), cosines.ravel(), grades.ravel())
