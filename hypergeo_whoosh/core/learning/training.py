"""The pipeline: vocabulary, word vectors, word category map, document vectors, document map."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
import scipy

from hypergeo_whoosh.core.arrays import Ints, Matrix, Rows, Sparse
from hypergeo_whoosh.core.learning.papers import clustering, online, stages
from hypergeo_whoosh.core.learning.relatives import find_relatives
from hypergeo_whoosh.core.learning.teaching import Lesson, Teacher
from hypergeo_whoosh.core.learning.usage import Usage
from hypergeo_whoosh.core.learning.word_vectors import latent_vectors
from hypergeo_whoosh.core.model.meanings import Meanings
from hypergeo_whoosh.core.model.model import Model, TextField, views_of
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
    teacher: Teacher | None = None,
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
    if teacher:
        # An encoder knows a word that only one document has, and its cosines run lower than ours.
        settings = replace(settings, min_frequency=1, min_cosine=0.63 * settings.min_cosine)
    vocabulary, contexts = learn_vocabulary(parts, stems, stop_terms, settings)
    if settings.word_vectors == "latent":
        word_vectors = latent_vectors(contexts, vocabulary.salience, settings, rng)
    else:
        word_vectors = stages.word_vectors(parts, stems, vocabulary, contexts, settings, rng)
    usage = Usage.of(parts, contexts, vocabulary, names, settings.sample)
    lesson, ours = Lesson(teacher, vocabulary, usage) if teacher else None, word_vectors
    if lesson:
        word_vectors = lesson.blend(ours)

    report("learning the word category map")
    nodes = settings.word_map_side**2 or vocabulary.mapped / settings.words_per_node
    word_map = _train_map(word_vectors, nodes, settings.word_trainer, settings, rng, report)
    best_nodes = word_map.winners(word_vectors, settings.relative_nodes)
    categories = best_nodes[:, 0].astype(np.int32)
    if max(documents, contexts.shape[0]) < settings.min_documents and not lesson:
        none = scipy.sparse.csr_array((vocabulary.mapped, vocabulary.mapped))
        relatives = Relatives.by_weight(Rows.of(none, np.float32), 1)
    elif settings.expansion == "category":
        relatives = stages.category_relatives(categories)
    else:
        relatives = find_relatives(
            word_vectors, best_nodes, usage, vocabulary.idf, settings, lesson
        )

    report("learning the document map")
    if settings.document_vectors == "latent":
        # Not scaled back to unit length: a word that lies off the main axes should say little.
        axes = min(settings.document_dimensions, max(8, round(contexts.shape[0] ** 0.5)))
        projection = np.ascontiguousarray(ours[:, -axes:])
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
    sample = [
        docs[rng.random(len(docs)) < settings.sample / documents]
        for docs in (part.learnable.nonzero()[0] for part in parts)
    ]
    meanings = topics = None
    if lesson:
        meanings, topics = _teach(lesson, fields, readings, sample, projector)
        projector = lesson.widen(projector, meanings, documents)
    contents = _contents(readings, sample, range(len(fields)), projector)
    projector, document_map = _map_documents(
        contents, topics, documents, projector, settings, rng, report
    )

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
        meanings=meanings,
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


def _contents(
    readings: Sequence[Sequence[Reading]],
    sample: Sequence[Ints],
    fields: Sequence[int],
    projector: Projector,
) -> Sparse:
    """Return the weighted words in some fields of each part's documents in the `sample`."""
    blocks = [
        joined_contents([of_part[field] for field in fields], docs, projector.width)
        for of_part, docs in zip(readings, sample, strict=True)
    ]
    return scipy.sparse.vstack(blocks, "csr")


def _teach(
    lesson: Lesson,
    fields: Sequence[TextField],
    readings: Sequence[Sequence[Reading]],
    sample: Sequence[Ints],
    projector: Projector,
) -> tuple[Meanings, Matrix]:
    """Have the documents encoded, and return the encoder's topics for those in the `sample`."""
    pairs = list(zip(lesson.teacher.encode_parts(fields), sample, strict=True))
    vectors = np.concatenate([each.vectors[docs] for each, docs in pairs], dtype=np.float32)
    encoded = np.concatenate([each.encoded[docs] for each, docs in pairs])
    contents = [_contents(readings, sample, view, projector) for view in views_of(fields)]
    meanings = lesson.meanings(
        [view[encoded] for view in contents], vectors[encoded], len(projector.centre)
    )
    vectors[~encoded, 0] = meanings.guess(contents[0][~encoded])
    return meanings, meanings.topics(vectors[:, 0])


def _map_documents(
    contents: Sparse,
    topics: Matrix | None,
    documents: int,
    projector: Projector,
    settings: Training,
    rng: np.random.Generator,
    report: Callable[[str], None],
) -> tuple[Projector, Map]:
    """Finish the projector from a sample's contents, and train the document map on its vectors."""
    mapped = len(projector.projection)
    if not contents[:, :mapped].nnz:  # Each word must pass for a document.
        contents, topics = scipy.sparse.eye_array(mapped, format="csr", dtype=np.float32), None
    sums = contents[:, :mapped] @ projector.projection
    filled = sums.any(axis=1) | (not sums.any())
    if settings.document_vectors == "latent":
        # Shrunk, so that a collection of identical documents keeps a direction.
        centre = projector.even(sums).sum(axis=0) / np.float32(filled.sum() + 1)
        projector = replace(projector, centre=centre)
    vectors = projector.vectors(contents, topics)[filled]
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
