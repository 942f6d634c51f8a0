"""A word's neighbours on the word category map, each graded by the evidence for it.

Sharing a topic is enough to rank by. To match, a neighbour must also share the word's root, or be
very close and meet it in several documents. Opposites are as close as synonyms and meet as often,
so of these only a word of the same root may stand in for another.
"""

from collections.abc import Iterator

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Ints, Matrix, offsets
from hypergeo_whoosh.core.learning.links import FEW, Links, places
from hypergeo_whoosh.core.learning.roots import root_links
from hypergeo_whoosh.core.learning.teaching import Lesson
from hypergeo_whoosh.core.learning.usage import Usage
from hypergeo_whoosh.core.model.relatives import Grade, Relatives
from hypergeo_whoosh.core.settings import Training

_SHOWN = 5  # Relatives of one word, at most.
_SHOWN_BY_TOPIC = 3  # Those with no other evidence are the least sure, and only fill up to this.
_FLOOR = 0.37  # A relative's least weight, so that one occurrence is enough to match.

# What a neighbour needs to be a relative by its topic alone.
_CLOSE = 0.68  # Their cosine, after `_DOUBT` is taken off.
_DOUBT = 0.3  # Divided by the documents in which they meet: a few make any two words look close.
_MANY = 8  # They must meet in a quarter of the word's documents, or in this many.
_ATTESTED = 5  # Documents that must have the neighbour.
_GROWTH, _PAGE = 0.4, 10  # It may add this share to the word's documents, and a page more,
_CERTAIN = 0.9  # unless they are this close. So a count stays near that of the word itself.


def find_relatives(
    vectors: Matrix,
    nodes: Ints,
    usage: Usage,
    idf: Floats,
    settings: Training,
    lesson: Lesson | None,
) -> Relatives:
    """Return each word's weighted and graded neighbours.

    `nodes` is (words, n): a word's best nodes, its own first.
    """
    found = zip(*_neighbours(vectors * usage.words[:, None], nodes, settings), strict=True)
    words, others, cosines = map(np.concatenate, found)
    related = _have_evidence(words, others, cosines, usage)
    by_topic = Links(words, others, cosines, np.where(related, Grade.RELATIVE, Grade.ASSOCIATE))
    surer = root_links(vectors, usage, settings)
    if lesson:
        surer = surer.join(lesson.links(vectors))
        for links in surer, by_topic:
            shown = (links.grades < Grade.ASSOCIATE).nonzero()[0]
            links.grades[shown[lesson.opposed(links.where(shown))]] = Grade.ASSOCIATE
    return _best(surer, by_topic, idf[: len(vectors)], settings)


def _neighbours(vectors: Matrix, nodes: Ints, settings: Training) -> Iterator[tuple[Ints, ...]]:
    """Yield for each node the (words that it is among the best of, its own words, cosines)."""
    size = nodes.max() + 1
    members, member_starts = _group(nodes[:, 0], size)
    askers, asker_starts = _group(nodes.ravel(), size)
    askers //= nodes.shape[1]
    for node in range(size):
        near = askers[asker_starts[node] : asker_starts[node + 1]]
        own = members[member_starts[node] : member_starts[node + 1]]
        cosines = vectors.take(near, 0) @ vectors.take(own, 0).T
        if (extra := len(own) - settings.relatives - 1) > 0:  # A crowded node has too many pairs.
            np.put_along_axis(cosines, cosines.argpartition(extra, axis=1)[:, :extra], 0, axis=1)
        rows, columns = ((cosines > settings.min_cosine) & (near[:, None] != own)).nonzero()
        yield near[rows], own[columns], cosines[rows, columns]


def _group(labels: Ints, size: int) -> tuple[Ints, list[int]]:
    return labels.argsort(kind="stable"), offsets(np.bincount(labels, minlength=size)).tolist()


def _have_evidence(words: Ints, others: Ints, cosines: Floats, usage: Usage) -> Bools:
    documents = usage.documents
    telling = usage.topical & usage.varied & ~usage.named & (documents >= FEW)
    likely = (cosines > _CLOSE) & telling[words] & (telling & (documents >= _ATTESTED))[others]
    words, others = words[likely], others[likely]
    meetings = usage.meetings(words, others)
    often = meetings >= np.clip(documents[words] / 4, FEW, _MANY)
    modest = documents[others] - meetings <= _GROWTH * documents[words] + _PAGE
    apart = 1 - meetings / documents[words]  # One that is always with the word leaves no doubt.
    closeness = cosines[likely] - _DOUBT * apart / np.maximum(meetings, 1)
    likely[likely] = often & (closeness > np.where(modest, _CLOSE, _CERTAIN))
    return likely


def _best(surer: Links, by_topic: Links, idf: Floats, settings: Training) -> Relatives:
    """Weigh the links, and keep each word's best: by grade, then by closeness."""
    links = surer.join(by_topic)
    weights = (np.minimum(links.cosines, 1) - settings.min_cosine) / (1 - settings.min_cosine)
    weights *= np.minimum(1, idf[links.others] / idf[links.words]) ** settings.generality

    order = (weights >= settings.min_weight).nonzero()[0]
    order = order[
        (links.words * 16.0 + links.grades * 4.0 - links.cosines)[order].argsort(kind="stable")
    ]
    firsts = np.unique((links.words * len(idf) + links.others)[order], return_index=True)[1]
    order = order[np.sort(firsts)]  # Of a pair that is linked twice, the better link stays.
    order = order[places(links.words[order]) < settings.relatives]

    links, room = links.where(order), np.where(order < len(surer.words), _SHOWN, _SHOWN_BY_TOPIC)
    links.grades[places(links.words) >= room] = Grade.ASSOCIATE
    weights = weights[order]
    weights = np.where(links.grades < Grade.ASSOCIATE, _FLOOR + (1 - _FLOOR) * weights, weights)
    return links.relatives(weights, len(idf))
