"""What a pretrained encoder adds to each stage of training."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hypergeo_whoosh.core.arrays import Bools, Floats, Matrix, Sparse, unit
from hypergeo_whoosh.core.learning import synonyms
from hypergeo_whoosh.core.learning.links import Links
from hypergeo_whoosh.core.learning.usage import Usage
from hypergeo_whoosh.core.model.meanings import Encodings, Meanings, WordTable
from hypergeo_whoosh.core.model.model import TextField
from hypergeo_whoosh.core.model.projector import Projector
from hypergeo_whoosh.core.model.relatives import Grade, Relatives
from hypergeo_whoosh.core.text import english
from hypergeo_whoosh.core.text.lexicon import Lexicon
from hypergeo_whoosh.core.text.vocabulary import Vocabulary

_WORD_AXES = 160  # Of the encoder's word vectors, for the word map.
_EVIDENCE = 3  # Documents at which a word's own vector has half of its full say.
# Up to this many documents, its document vectors count as much as ours. Many documents show their
# own topics better: an encoder likens two beaches, where they tell Crete from Cuba.
_EQUAL_SAY, _LEAST_SAY = 400, 0.1


@dataclass(frozen=True)
class Teacher:
    """An encoder, with what the adapter knows of an index's words and texts."""

    name: str
    probe: Floats
    general: dict[str, str]  # Everyday words by their keys.
    names: Collection[str]  # Those of the English list; none if the index is not in English.
    spell: Callable[[str], str]  # A term as a word.
    encode_words: Callable[[list[str]], Matrix]
    encode_parts: Callable[[Sequence[TextField]], list[Encodings]]


class Lesson:
    """The encoder's vectors for one vocabulary."""

    def __init__(self, teacher: Teacher, vocabulary: Vocabulary, usage: Usage) -> None:
        self.teacher, self.vocabulary, self.usage = teacher, vocabulary, usage
        terms = [vocabulary.terms[term] for term in vocabulary.firsts[: vocabulary.mapped].tolist()]
        self._mapped = [*map(teacher.spell, terms)]
        self._general = list(teacher.general.values())
        contrasts = [word for pair in english.contrasts() for word in pair]
        written = sorted({*self._mapped, *self._general, *contrasts})
        row = {word: number for number, word in enumerate(written)}
        mapped, general, pairs = (
            np.array([row[word] for word in words], np.int32)
            for words in (self._mapped, self._general, contrasts)
        )
        vectors = teacher.encode_words(written)
        centre = vectors[np.append(general, pairs)].mean(axis=0, dtype=np.float32)
        keys = Lexicon.of(teacher.general)
        self.table = WordTable(Lexicon.of(written), vectors, centre, mapped, keys, general)
        self._vectors = self.table.centred(mapped)
        self._contrasts = self.table.centred(pairs).reshape(-1, 2, len(centre))
        self._usable = usage.words & ~usage.named & [term not in teacher.names for term in terms]

    def blend(self, ours: Matrix) -> Matrix:
        """Join the two vectors of each word. Ours has half the say, or less on little evidence."""
        documents = self.usage.documents[:, None]
        share = np.float32(0.5) * documents.astype(np.float32) / (documents + _EVIDENCE)
        theirs = unit(self._vectors @ _main_axes(self._vectors, _WORD_AXES))
        return unit(np.hstack([ours * share**0.5, theirs * (1 - share) ** 0.5], dtype=np.float32))

    def links(self, blended: Matrix) -> Links:
        links = synonyms.among_mapped(self._vectors, blended, self._usable)
        if not self.teacher.names:
            # With no list to tell names and fragments from words, the index must bear a pair out.
            links.grades[self.usage.meetings(links.words, links.others) == 0] = Grade.ASSOCIATE
        return links

    def opposed(self, links: Links) -> Bools:
        """Tell which links between mapped words join opposites."""
        return self._opposed(links, self._vectors, self._mapped)

    def meanings(self, contents: Sequence[Sparse], vectors: Matrix, axes: int) -> Meanings:
        """Finish from some encoded documents: each view's contents, and (documents, views, dim)."""
        mean = _mean(vectors[:, 0])
        lines = (_line(self.table.summed(c), vectors[:, view]) for view, c in enumerate(contents))
        offsets, slopes = (np.array(column, np.float32) for column in zip(*lines, strict=True))
        return Meanings(
            self.teacher.name,
            self.teacher.probe,
            self.table,
            self._for_absent(),
            mean,
            _main_axes(vectors[:, 0] - mean, axes),
            offsets,
            slopes,
        )

    def widen(self, projector: Projector, meanings: Meanings, documents: int) -> Projector:
        """Add the encoder's axes, on which a text that it has not seen is the sum of its words."""
        projection = np.hstack(
            [projector.projection, self._vectors @ meanings.axes], dtype=np.float32
        )
        centre, taught = np.zeros(projection.shape[1], np.float32), meanings.axes.shape[1]
        say = min(1, max(_LEAST_SAY, _EQUAL_SAY / documents))
        return replace(projector, projection=projection, centre=centre, taught=taught, say=say)

    def _for_absent(self) -> Relatives:
        general = self.table.centred(self.table.general_rows)
        own = np.array([self.vocabulary.keys.find(key) for key in self.teacher.general], int)
        own[own >= self.vocabulary.mapped] = -1
        links = synonyms.for_absent(general, self._vectors, self._usable, own)
        links = links.where(~self._opposed(links, general, self._general))
        return links.relatives(links.cosines, len(general))

    def _opposed(self, links: Links, vectors: Matrix, written: list[str]) -> Bools:
        pairs = zip(links.words.tolist(), links.others.tolist(), strict=True)
        negated = [synonyms.negates(written[word], self._mapped[other]) for word, other in pairs]
        return np.array(negated, bool) | synonyms.opposed(
            links, vectors, self._vectors, self._contrasts
        )


def _main_axes(vectors: Matrix, count: int) -> Matrix:
    axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors
    return np.ascontiguousarray(axes[:, -min(count, max(1, len(vectors))) :])


def _mean(vectors: Matrix) -> Floats:
    """Shrunk, so that a collection of identical documents keeps a direction."""
    return vectors.sum(axis=0) / np.float32(len(vectors) + 1)


def _line(sums: Matrix, vectors: Matrix) -> tuple[Floats, float]:
    """Fit `vectors` ≈ offset + slope × `sums`, by least squares."""
    spread = sums - _mean(sums)
    slope = np.sum(spread * (vectors - _mean(vectors))) / (np.sum(spread**2) + 1e-6)
    return _mean(vectors) - slope * _mean(sums), slope
