"""The words that count for a word, and how far each may be trusted."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from hypergeo_whoosh.core.arrays import Ints, Rows, Sparse


class Grade(IntEnum):
    """What a word is to the typed one. A search matches up to some grade; the rest only rank."""

    OWN = 0  # The word itself, in any inflection.
    STAND_IN = 1  # It may replace the word, even under AND.
    RELATIVE = 2  # It matches where any of some words will do.
    ASSOCIATE = 3  # It only shares the topic, and is never shown, highlighted or counted.


@dataclass(frozen=True)
class Relatives:
    """A row of words and weights for each mapped word, and a grade for each entry of `rows`."""

    rows: Rows
    grades: Ints

    @classmethod
    def by_weight(cls, rows: Rows, strong_weight: float) -> Relatives:
        grades = np.where(rows.values >= strong_weight, Grade.STAND_IN, Grade.RELATIVE)
        return cls(rows, grades.astype(np.uint8))

    def shown(self, word: int) -> list[tuple[int, float, Grade]]:
        """Return the (word, weight, grade) of a word's relatives, without its associates."""
        first, last = self.rows.starts[word : word + 2].tolist()
        columns = (each[first:last].tolist() for each in (self.rows.ids, self.rows.values))
        entries = zip(*columns, self.grades[first:last].tolist(), strict=True)
        return [
            (w, weight, Grade(grade)) for w, weight, grade in entries if grade < Grade.ASSOCIATE
        ]

    def matrix(self, grade: Grade) -> Sparse:
        """Return the (words, words) weights of one grade."""
        matrix = self.rows.matrix(len(self.rows.starts) - 1).copy()
        matrix.data[self.grades != grade] = 0
        matrix.eliminate_zeros()
        return matrix
