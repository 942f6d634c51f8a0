"""Reorder the best matches by how close a pretrained encoder puts them to the query."""

import numpy as np

from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.query.tree import Root, Word, asked_for
from hypergeo_whoosh.core.arrays import unit
from hypergeo_whoosh.core.model.sketches import ONE
from hypergeo_whoosh.core.ranking.allowed import Allowed
from hypergeo_whoosh.core.ranking.hits import Hits
from hypergeo_whoosh.core.text.vocabulary import key_of

_CHARACTERS = 1000  # Of a query, for the encoder.


def by_meaning(snapshot: Snapshot, q: Root, hits: Hits, allowed: Allowed) -> Hits:
    """Raise the best hits, and add none. Without the encoder, the words' vectors stand for it."""
    model = snapshot.model
    if not (model and model.meanings and snapshot.dictionaries):
        return hits
    words = {
        leaf.source or leaf.text: leaf
        for leaf in asked_for(q)
        if type(leaf) is Word and leaf.options.strength and leaf.fieldname in snapshot.dictionaries
    }
    if not words:
        return hits
    docs, scores = allowed.top(hits, model.ranking.meaning_candidates)
    if len(docs) < 2:
        return hits

    table, rows, weights = model.meanings.words, [], []
    for word in words.values():
        dictionary = snapshot.dictionaries[word.fieldname]
        number = dictionary.entry(word.text, allowed).word
        if 0 <= number < len(table.mapped):
            rows.append(table.mapped.item(number))
            weights.append(model.vocabulary.idf.item(number))
        elif (number := table.general.find(key_of(word.text, dictionary.field.stemmed))) >= 0:
            rows.append(table.general_rows.item(number))
            weights.append(model.vocabulary.idf.item(len(table.mapped) - 1))
    vector = unit(np.array(weights, np.float32) @ table.centred(np.array(rows, int)))
    if encoder := snapshot.shared.encoder:
        text = q.typed if q.free else " ".join(words)
        vector = encoder([text[:_CHARACTERS]])[0] + model.ranking.summed_share * vector

    # A short query names a page, which its words find. The longer it is, the more meaning tells.
    ranking = model.ranking
    length = min(1, len(words) / ranking.long_query)
    cosines = snapshot.collection.encodings(docs) @ (vector / np.float32(ONE))
    gains = cosines[:, 0] * length
    if cosines.shape[1] > 1:
        gains += cosines[:, 1] * (ranking.title_meaning * length**2)
    return hits.raised(docs, np.maximum(gains, 0) * (ranking.meaning_weight * scores.item(0)))
