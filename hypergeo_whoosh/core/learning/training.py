"""The pipeline: vocabulary, word vectors, word category map, document vectors, document map."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Matrix, Rows, Sparse, unit
from hypergeo_whoosh.core.learning.papers import clustering, online, stages
from hypergeo_whoosh.core.learning.relatives import find_relatives
from hypergeo_whoosh.core.learning.usage import Usage
from hypergeo_whoosh.core.learning.word_vectors import latent_vectors
from hypergeo_whoosh.core.model.model import Model, TextField
from hypergeo_whoosh.core.model.placing import Reading, joined_contents
from hypergeo_whoosh.core.model.projector import Projector
from hypergeo_whoosh.core.model.relatives import Relatives
from hypergeo_whoosh.core.presets import Settings
from hypergeo_whoosh.core.settings import Training
from hypergeo_whoosh.core.som.lattice import Lattice
from hypergeo_whoosh.core.som.maps import Map, train_batch
from hypergeo_whoosh.core.text.corpus import Part
from hypergeo_whoosh.core.text.vocabulary import learn_vocabulary

_FINE = 169  # With fewer nodes, whole topics fall on one; routing needs more only on a large index.


def train(
    parts: Sequence[Part],
    stemmed: dict[str, bool],
    stop_terms: Collection[str],
    names: Collection[str],
    chosen: Settings,
    seed: int,
    report: Callable[[str], None],
    subjects: Sparse | None = None,
) -> tuple[Model, list[list[Reading]]]:
    """Learn a model, and return with it each part's readings, ready to be placed.

    `stemmed` names the fields, in the order of each part's tallies. `names` holds the terms that
    take a capital. `subjects` has a row of subjects for each document to learn from, if the
    settings select words by them.
    """
    settings, rng = chosen.training, np.random.default_rng(seed)
    fields = tuple(_describe(parts, index, *field) for index, field in enumerate(stemmed.items()))
    documents = sum(int(part.learnable.sum()) for part in parts)

    report("learning word vectors")
    stems = list(stemmed.values())
    if not settings.keep_numbers:
        stop_terms = {*stop_terms, *stages.numbers(parts)}
    vocabulary, contexts = learn_vocabulary(parts, stems, stop_terms, settings)
    if settings.word_vectors == "latent":
        word_vectors = latent_vectors(contexts, vocabulary.salience, settings, rng)
    else:
        word_vectors = stages.word_vectors(parts, stems, vocabulary, contexts, settings, rng)

    report("learning the word category map")
    nodes = settings.word_map_side**2 or vocabulary.mapped / settings.words_per_node
    word_map = _train_map(word_vectors, nodes, settings.word_trainer, settings, rng, report)
    best_nodes = word_map.winners(word_vectors, settings.relative_nodes)
    categories = best_nodes[:, 0].astype(np.int32)
    if max(documents, contexts.shape[0]) < settings.min_documents:
        none = scipy.sparse.csr_array((vocabulary.mapped, vocabulary.mapped))
        relatives = Relatives.by_weight(Rows.of(none, np.float32), 1)
    elif settings.expansion == "category":
        relatives = stages.category_relatives(categories)
    else:
        usage = Usage.of(parts, contexts, vocabulary, names, settings.sample)
        relatives = find_relatives(word_vectors, best_nodes, usage, vocabulary.idf, settings)

    report("learning the document map")
    if settings.document_vectors == "latent":
        # Not scaled back to unit length: a word that lies off the main axes should say little.
        axes = min(settings.document_dimensions, max(8, round(contexts.shape[0] ** 0.5)))
        projection = np.ascontiguousarray(word_vectors[:, -axes:])
        projector = Projector(vocabulary, projection, np.zeros(projection.shape[1], np.float32))
    else:
        projector = stages.projector(
            parts, vocabulary, contexts, word_map.lattice, categories, subjects, settings
        )
    del contexts
    readings = [
        [
            Reading.of(tally, projector, field)
            for tally, field in zip(part.tallies, fields, strict=True)
        ]
        for part in parts
    ]
    vectors = _sample_vectors(parts, readings, projector, settings.sample / documents, rng)
    projector, document_map = _map_documents(vectors, documents, projector, settings, rng, report)

    profiles = [
        projector.profile(reading.contents, part.live)
        for part, of_part in zip(parts, readings, strict=True)
        for reading in of_part
    ]
    model = Model(
        chosen.preset,
        chosen.changes,
        seed,
        settings.cutting,
        fields,
        projector,
        word_vectors.astype(np.float16),
        word_map,
        categories,
        relatives,
        document_map,
        sum(int(part.live.sum()) for part in parts),
        np.sum(profiles, axis=0),
    )
    return model, readings


def _describe(parts: Sequence[Part], index: int, name: str, stemmed: bool) -> TextField:
    terms = passages = documents = 0
    for part in parts:
        cut = part.tallies[index].passages
        filled = part.learnable & (cut.lengths > 0)
        terms += int(cut.lengths[filled].sum())
        passages += int(cut.counts[filled].sum())
        documents += int(filled.sum())
    return TextField(name, stemmed, terms / max(1, passages), max(1, passages) / max(1, documents))


def _sample_vectors(
    parts: Sequence[Part],
    readings: Sequence[Sequence[Reading]],
    projector: Projector,
    share: float,
    rng: np.random.Generator,
) -> Matrix:
    """Return the vectors of about `share` of the documents to learn from."""
    samples = []
    for part, of_part in zip(parts, readings, strict=True):
        docs = part.learnable.nonzero()[0]
        samples.append(
            joined_contents(of_part, docs[rng.random(len(docs)) < share], projector.width)
        )
    vectors = projector.vectors(scipy.sparse.vstack(samples, "csr"))
    filled = vectors.any(axis=1)
    return vectors[filled] if filled.any() else projector.projection


def _map_documents(
    vectors: Matrix,
    documents: int,
    projector: Projector,
    settings: Training,
    rng: np.random.Generator,
    report: Callable[[str], None],
) -> tuple[Projector, Map]:
    """Finish the projector from its raw vectors, and train the document map on its final ones."""
    if settings.document_vectors == "latent":
        # Shrunk, so that a collection of identical documents keeps a direction.
        projector = replace(projector, centre=vectors.sum(axis=0) / np.float32(len(vectors) + 1))
    vectors = unit(vectors - projector.centre)
    nodes = settings.document_map_side**2 or max(3 * documents**0.5, min(documents / 3, _FINE))
    trainer, sharp = (
        settings.document_trainer,
        replace(settings, final_sigma=settings.document_sigma),
    )
    document_map = _train_map(vectors, nodes, trainer, sharp, rng, report)
    pull = min(2, settings.pull_documents / documents)
    if pull <= 0.2:
        return projector, document_map
    projector = replace(projector, landmarks=document_map.codebook, pull=pull)
    return projector, _train_map(projector.pulled(vectors), nodes, trainer, sharp, rng, report)


def _train_map(
    samples: Matrix,
    nodes: float,
    trainer: str,
    settings: Training,
    rng: np.random.Generator,
    report: Callable[[str], None],
) -> Map:
    lattice = Lattice.square(nodes, settings.lattice == "hexagonal")
    if trainer == "online":
        return online.train_online(samples, lattice, settings, rng, report)
    if trainer == "thresholds":
        centroids = clustering.cluster(rng.permutation(samples), settings)
        return clustering.lay_out(centroids, lattice.hexagonal, rng)
    epochs, sigma, euclidean = settings.epochs, settings.final_sigma, settings.winner == "euclidean"
    return train_batch(samples, lattice, rng, epochs=epochs, final_sigma=sigma, euclidean=euclidean)
