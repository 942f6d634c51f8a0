"""Subjects from a stored field: they label the document map's nodes, which then classify texts."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import scipy

from hypergeo_whoosh.adapter.browse.atlas import Atlas
from hypergeo_whoosh.adapter.browse.subjects import subjects_of
from hypergeo_whoosh.adapter.index.snapshot import Snapshot
from hypergeo_whoosh.core.arrays import Ints, Sparse, offsets
from hypergeo_whoosh.errors import HypergeoError


@dataclass(frozen=True)
class Subject:
    """A node's commonest subject: `votes` of its `documents` with any subject have it."""

    label: str
    node: int
    votes: int
    documents: int


class Classifier:
    """Labels come from the allowed documents alone, and are read only for the nodes in question."""

    def __init__(self, atlas: Atlas, fieldname: str) -> None:
        atlas.subjects(fieldname, [])  # A wrong field is reported now.
        self._atlas, self._fieldname = atlas, fieldname
        self._subjects: dict[int, Subject | None] = {}

    def classify(self, text: str) -> Subject | None:
        """Return the subject of the best labelled node, or None if no word is on the map."""
        nodes = self._atlas.nearest_nodes(text)
        if not nodes:
            return None
        for node in nodes:
            if subject := self._subject(node):
                return subject
        raise self._no_subjects()

    def nodes(self) -> list[Subject]:
        """Return the subject of every node that has one."""
        subjects = map(self._subject, range(len(self._atlas.document_map.lattice)))
        if found := [subject for subject in subjects if subject]:
            return found
        raise self._no_subjects()

    def _subject(self, node: int) -> Subject | None:
        if node not in self._subjects:
            docs = self._atlas.members(node)  # The most typical come first, and so settle a tie.
            rows = [row for row in self._atlas.subjects(self._fieldname, docs) if row]
            self._subjects[node] = None
            for label, votes in Counter(label for row in rows for label in row).most_common(1):
                self._subjects[node] = Subject(label, node, votes, len(rows))
        return self._subjects[node]

    def _no_subjects(self) -> HypergeoError:
        return HypergeoError(
            f"No document has a value in {self._fieldname!r}. Check the field and the filter."
        )


def subject_matrix(snapshot: Snapshot, fieldname: str, docs: Ints) -> Sparse:
    """Return the (docs, subjects) matrix of zeros and ones."""
    rows = subjects_of(snapshot, fieldname, docs)
    labels, columns = np.unique([label for row in rows for label in row], return_inverse=True)
    if len(labels) < 2:
        raise HypergeoError(
            f"Selecting words by category needs two or more values in {fieldname!r}, and the "
            f"documents have {len(labels)}. Name another category_field."
        )
    parts = np.ones(len(columns), np.float32), columns, offsets(np.array([*map(len, rows)]))
    return scipy.sparse.csr_array(parts, (len(rows), len(labels)))
