"""Make a model, keep its caches level with the index, and tell how well it still fits."""

from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from hypergeo_whoosh.adapter.browse.classifying import subject_matrix
from hypergeo_whoosh.adapter.index.attachment import Attachment
from hypergeo_whoosh.adapter.index.capitals import name_terms
from hypergeo_whoosh.adapter.index.fields import (
    check_fields,
    is_stemmed,
    prose_fields,
    stop_terms,
)
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.adapter.internals.fingerprints import fingerprint
from hypergeo_whoosh.adapter.internals.reader import MapReader, open_reader
from hypergeo_whoosh.adapter.searcher import Searcher
from hypergeo_whoosh.adapter.teaching.tutor import Tutor
from hypergeo_whoosh.core.learning import training
from hypergeo_whoosh.core.model.placing import place
from hypergeo_whoosh.core.presets import Settings
from hypergeo_whoosh.core.text.corpus import Part
from hypergeo_whoosh.errors import HypergeoError, ModelError

_STALE_DRIFT = 0.2
_STALE_GROWTH = 2  # Twice the documents support more words and a finer map.


@dataclass(frozen=True)
class Report:
    """What `train` did. `notes` says why there is little or nothing to expand, if so."""

    documents: int
    seconds: float
    fields: tuple[str, ...] = ()
    words: int = 0
    word_map: tuple[int, int] = (0, 0)
    document_map: tuple[int, int] = (0, 0)
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        summary = (
            f"Trained on {self.documents:,} documents ({', '.join(self.fields)}) in "
            f"{self.seconds:.1f} s: {self.words:,} words on a {'×'.join(map(str, self.word_map))} "
            f"map, documents on a {'×'.join(map(str, self.document_map))} map."
        )
        return " ".join([summary, *self.notes] if self.words else self.notes)


@dataclass(frozen=True)
class Status:
    """`drift` is the share of word use that has moved since training, from 0 to 1.

    `preset`, `seed`, `settings` and `filtered` tell how the model was trained, and `encoder`
    which one taught it. `unencoded` counts the documents that wait for that encoder.
    """

    trained: bool
    documents: int
    unplaced: int
    drift: float
    stale: bool
    advice: str
    fields: tuple[str, ...]
    preset: str | None = None
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    filtered: bool = False
    encoder: str | None = None
    unencoded: int = 0

    def __str__(self) -> str:
        if not self.trained:
            return f"{self.documents:,} documents, not trained. {self.advice}"
        return (
            f"{self.documents:,} documents, {self.unplaced:,} not yet placed; trained on "
            f"{', '.join(self.fields)} (preset {self.preset}); drift {self.drift:.0%}. "
            + (
                f"Encoder {self.encoder}, {self.unencoded:,} not yet encoded. "
                if self.encoder
                else ""
            )
            + self.advice
        )


def train(
    attachment: Attachment,
    settings: Settings,
    seed: int,
    filter: Any,
    report: Callable[[str], None],
) -> Report:
    started = perf_counter()
    with Searcher(attachment, attachment.bare) as searcher:
        snapshot, schema = searcher.snapshot, searcher.schema
        names = attachment.fields or prose_fields(searcher.reader())
        check_fields(names, schema)
        if not names:
            raise HypergeoError("The index has no TEXT field. Name the fields to use: fields=[...]")
        learnable = searcher.allowed(filter)(np.arange(snapshot.size))
        parts, cutting = [], settings.training.cutting
        for leaf in snapshot.leaves:
            report(f"reading documents {leaf.start + 1:,} to {leaf.start + leaf.size:,}")
            chosen = learnable[leaf.start : leaf.start + leaf.size]
            parts.append(Part([leaf.tally(n, cutting, chosen) for n in names], leaf.live(), chosen))
        documents = int(learnable.sum())
        if not any(tally.occurrences.any() for part in parts for tally in part.tallies):
            cause = "no text in " + ", ".join(names) if documents else "no documents"
            note = f"There is nothing to expand: found {cause} to learn from. No model was written."
            return Report(documents, perf_counter() - started, names, notes=(note,))

        stop = set[str]().union(
            *(
                stop_terms(schema[n], [part.tallies[i] for part in parts])
                for i, n in enumerate(names)
            )
        )
        stemmed = {name: is_stemmed(schema[name]) for name in names}
        subjects = None
        if subject_field := settings.training.papers.category_field:
            subjects = subject_matrix(snapshot, subject_field, learnable.nonzero()[0])
        proper = name_terms(searcher.reader(), names, learnable.nonzero()[0])
        tutor = _tutor(attachment, schema, report)
        teacher = tutor.teacher(snapshot.leaves, parts, names, stop) if tutor else None
        model, readings = training.train(
            parts, stemmed, stop, proper, settings, seed, report, subjects, teacher
        )
        del parts, teacher
        # A filter that excludes nothing today may exclude tomorrow's documents.
        model = replace(model, filtered=filter is not None)
        report("placing the documents")
        known = tutor.known if tutor else ()
        caches = (
            (leaf.segment.key, place(model, readings.pop(0), known)) for leaf in snapshot.leaves
        )
        attachment.store.publish(model, caches)
    if _segments(attachment) - {leaf.segment.key for leaf in snapshot.leaves}:
        with suppress(ModelError):  # The model is in place, and `status` tells of the rest.
            update(attachment, report)  # Others have committed meanwhile.

    notes: tuple[str, ...] = ()
    if not len(model.relatives.rows.ids):
        notes = (
            f"There is nothing to expand but inflections: {documents:,} documents are too few, or "
            "too alike, to show which words are related. Train again when there are more.",
        )
    words, docs = (
        (m.lattice.rows, m.lattice.columns) for m in (model.word_map, model.document_map)
    )
    seconds = perf_counter() - started
    return Report(documents, seconds, names, model.vocabulary.mapped, words, docs, notes)


def _tutor(attachment: Attachment, schema: Any, report: Callable[[str], None]) -> Tutor | None:
    """What an encoder has taught is kept, unless another one is attached, or none is wanted."""
    encoder, store = attachment.encoder, attachment.store
    with suppress(ModelError):
        model = store.model(model_id := attachment.model_id())
        if (learnt := model.meanings) and (
            encoder.taught(learnt) if encoder else not attachment.untaught
        ):
            return Tutor(encoder, learnt, store.encodings(model_id, model).values(), schema, report)
    return Tutor(encoder, None, (), schema, report) if encoder else None


def update(attachment: Attachment, report: Callable[[str], None]) -> int:
    while True:
        with Searcher(attachment, attachment.without_caches) as searcher:
            snapshot = searcher.snapshot
            model_id, model = str(snapshot.shared.model_id), snapshot.trained
            attachment.tell_of_growth(snapshot)
            leaves = {leaf.segment.key: leaf for leaf in snapshot.leaves}
            stored = attachment.store.encodings(model_id, model)
            tutor = Tutor(
                attachment.encoder, model.meanings, stored.values(), snapshot.schema, report
            )
            # Encoding is slow, so it is done before the lock is taken.
            waiting = [key for key, leaf in leaves.items() if tutor.has_work(leaf, stored.get(key))]
            for key in waiting:
                tutor.encode(leaves[key], leaves[key].tallies(model), model.fields)
            makers = {key: partial(leaf.place, model, tutor.known) for key, leaf in leaves.items()}
            keep = partial(_segments, attachment, snapshot)
            placed = attachment.store.complete(model_id, model, makers, keep, waiting)
            if placed is not None:
                return sum(leaves[key].reader.doc_count() for key in placed)
        # A trainer has replaced the model while we waited for the lock.


def _segments(attachment: Attachment, known: Snapshot | None = None) -> set[str]:
    """Return the keys of the latest commit's segments, which are those `known` if it is theirs."""
    if known and known.reader.generation() == attachment.ix.latest_generation():
        return {leaf.segment.key for leaf in known.leaves}
    with closing(open_reader(attachment.ix)) as reader:
        leaves = (leaf for leaf, _ in reader.leaf_readers())
        return {fingerprint(leaf) for leaf in leaves if isinstance(leaf, MapReader)}


def status(attachment: Attachment) -> Status:
    try:
        searcher = Searcher(attachment, partial(attachment.load, thorough=True))
    except ModelError as error:
        with Searcher(attachment, attachment.bare) as bare:
            count = bare.doc_count()
            return Status(False, count, count, 0.0, True, str(error), bare.snapshot.fields)
    with searcher:
        snapshot, documents = searcher.snapshot, searcher.doc_count()
        model = snapshot.trained
        profile, unplaced = np.zeros_like(model.profile), 0
        unencoded = 0
        for leaf in snapshot.leaves:
            unplaced += 0 if leaf.segment.stored else leaf.reader.doc_count()
            cache = leaf.cache(model, snapshot.shared.placing, snapshot.shared.encodings)
            if model.meanings:
                unencoded += int((leaf.live() & ~cache.encodings.encoded).sum())
            for part in cache.fields:
                profile += model.projector.profile(part.contents, leaf.live())
    drift = model.drift(profile) if documents else 0.0
    names = tuple(field.name for field in model.fields)

    stale = True
    if attachment.fields and set(attachment.fields) != set(names):
        advice = "The model was trained on other fields. Train again."
    elif attachment.encoder and not attachment.encoder.taught(model.meanings):
        advice = (
            f"The model was not trained with the encoder {attachment.encoder.name}. Train again."
        )
    elif drift >= _STALE_DRIFT:
        advice = "The words in use have changed since training. Train again."
    elif documents >= _STALE_GROWTH * model.documents:
        advice = f"The index has grown from {model.documents:,} documents. Train again."
    else:
        stale, advice = False, "Run update to place them." if unplaced else "It is up to date."
        if unencoded:
            advice = "Run update with the encoder to encode them."
    try:
        attachment.store.steering()
    except ModelError as error:
        advice = f"Searches go without the maps: {error}"
    return Status(
        True,
        documents,
        unplaced,
        drift,
        stale,
        advice,
        names,
        model.preset,
        model.seed,
        dict(model.changes),
        model.filtered,
        model.meanings.encoder if model.meanings else None,
        unencoded,
    )
