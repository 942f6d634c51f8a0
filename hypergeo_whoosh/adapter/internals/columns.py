"""Read a whole column of integers at once. Whoosh unpacks them one by one."""

from typing import Any

import numpy as np
from whoosh.columns import NumericColumn
from whoosh.reading import SegmentReader

from hypergeo_whoosh.core.arrays import Ints


def holds_integers(column: Any) -> bool:
    return type(column) is NumericColumn and column._typecode not in "fd"


def read_integers(leaf: SegmentReader, fieldname: str) -> Ints:
    """Documents after the last one with a value are not in the file, and get the default."""
    column = leaf.schema[fieldname].column_type
    numbers = np.full(leaf.doc_count_all(), column.default_value(), column._typecode)
    if leaf.has_column(fieldname):
        stored = leaf.column_reader(fieldname, translate=False)
        raw = stored._dbfile.get(stored._basepos, stored._count * numbers.itemsize)
        numbers[: stored._count] = np.frombuffer(raw, numbers.dtype.newbyteorder(">"))
    return numbers
