"""Words of one root, such as "log" and "logger", found from their spelling in any language."""

from collections.abc import Iterator, Sequence

import numpy as np

from hypergeo_whoosh.core.arrays import Matrix
from hypergeo_whoosh.core.learning.links import FEW, Links, places
from hypergeo_whoosh.core.learning.usage import Usage
from hypergeo_whoosh.core.model.relatives import Grade
from hypergeo_whoosh.core.settings import Training

_ROOT = 3  # Letters in the shortest root.
_SAFE_ROOT = 4  # A shorter one is often inside a stranger: "air", "chair".
_ENDING = 3  # Letters. More are another word, which makes a compound: "news", "newspaper".
_LONGEST = 40  # Letters. Longer keys are sequences, not words.
# Beginnings and endings that turn a word into its opposite. The shortest, such as "un" and "de",
# need no entry, because they are too short to be half of a compound.
_NEGATIONS = frozenset(
    "non- dis- mis- anti- counter- nicht- -less -free -los -loos -lös -løs -frei".split()  # noqa: SIM905
)

# The shapes of a pair: a short or clipped root, a whole word beside another, and a whole word with
# a short ending.
_ALIKE, _COMPOUND, _DERIVED = range(3)

# A pair's evidence is its cosine plus the cosine that is usual for its ending. This is what it
# needs to be a relative, and to stand in.
_BY_ENDING, _BY_COMPOUND, _BY_SPELLING, _TO_STAND_IN = 0.27, 0.38, 0.55, 0.5
_REAL_ENDING = 0.1  # From this usual cosine on, an ending is not chance, even on a rare word.
_COMPOUNDS = 2  # The commonest of a word's. A manual may have dozens that end in "view".


def root_links(vectors: Matrix, usage: Usage, settings: Training) -> Links:
    """Link the words of one root that share a topic.

    Words that differ by a real ending, such as "-er", tend to share a topic, and those that differ
    by chance ("list", "listen") do not. So the index itself shows the endings of its language.
    """
    numbers: dict[str, int] = {}
    pairs = {
        frozenset((root, word)): (root, word, numbers.setdefault(change, len(numbers)), shape)
        for root, word, change, shape in _spelt_alike(usage.keys)
    }
    roots, words, changes, shapes = np.array(list(pairs.values()), np.int64).reshape(-1, 4).T
    cosines = np.vecdot(vectors[roots], vectors[words])
    # The mean of the other pairs with the same change, and of three imaginary strangers.
    usual = (np.bincount(changes, cosines)[changes] - cosines) / (np.bincount(changes)[changes] + 2)

    name = usage.named[roots] | usage.named[words]  # "John" and "Johnson" are strangers.
    regular = (shapes == _DERIVED) & (usual > _REAL_ENDING) & ~name
    fragment = usage.documents[roots] < FEW  # As "tick" is, beside "ticket".
    # A filler is seldom what its compounds are about: "fast", "fastopen".
    telling = (shapes == _COMPOUND) & usage.topical[roots]
    needed = np.select(
        [regular, fragment, telling], [_BY_ENDING, np.inf, _BY_COMPOUND], _BY_SPELLING
    )
    grades = np.select(
        [regular & (cosines + usual > _TO_STAND_IN), cosines + usual > needed],
        [Grade.STAND_IN, Grade.RELATIVE],
        Grade.ASSOCIATE,
    )
    kept = (cosines > settings.min_kin_cosine) & ((grades < Grade.ASSOCIATE) | (shapes == _DERIVED))
    # An analyzer may index a hyphenated word both whole and in parts. The whole then adds nothing.
    joined = kept & ~usage.written[words]
    kept[joined] = usage.meetings(roots[joined], words[joined]) < usage.documents[words[joined]]
    links = Links(roots, words, cosines + settings.kin_bonus, grades).where(kept).both_ways()

    compound = np.tile(shapes[kept] == _COMPOUND, 2).nonzero()[0]
    compound = compound[
        np.lexsort((-usage.documents[links.others[compound]], links.words[compound]))
    ]
    links.grades[compound[places(links.words[compound]) >= _COMPOUNDS]] = Grade.ASSOCIATE
    return links


def _spelt_alike(keys: Sequence[str]) -> Iterator[tuple[int, int, str, int]]:
    """Yield (root, word, the letters that differ, the shape of the pair)."""
    whole = {key: word for word, key in enumerate(keys)}
    clipped: dict[str, list[int]] = {}  # An ending may replace a letter: "economi", "econom-etr".
    for word, key in enumerate(keys):
        if len(key) > _SAFE_ROOT:
            clipped.setdefault(key[:-1], []).append(word)
    for word, key in enumerate(keys):
        for cut in range(_ROOT, len(key) if len(key) <= _LONGEST else 0):
            front, back = key[:cut], key[cut:]
            if f"-{back}" not in _NEGATIONS:
                for root in clipped.get(front, ()):
                    if (last := keys[root][-1]) != back[0]:
                        yield root, word, f"{last}-{back}", _ALIKE
                if front in whole:
                    shape = _DERIVED if len(back) <= _ENDING else _COMPOUND
                    yield whole[front], word, f"-{back}", shape if cut >= _SAFE_ROOT else _ALIKE
            if len(back) >= _SAFE_ROOT and back in whole and f"{front}-" not in _NEGATIONS:
                yield whole[back], word, f"{front}-", _COMPOUND
