"""No byte of a file is used before its page's checksum has matched.

Checking a gigabyte takes too long for opening it, so a large array is checked as it is read.
"""

from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from isal.isal_zlib import crc32
from numpy.lib.mixins import NDArrayOperatorsMixin

from hypergeo_whoosh.core.arrays import Ints, Matrix

PAGE = 4096


class Pages:
    """A file's bytes and each page's checksum. `fail` raises, given the reason."""

    def __init__(self, data: memoryview, checksums: Ints, fail: Callable[[str], NoReturn]) -> None:
        self.data, self._checksums, self._fail = data, checksums.data, fail
        self._checked = bytearray(len(checksums))

    def are_checked(self, start: int, end: int) -> bool:
        return self._checked.find(0, start // PAGE, -(-end // PAGE)) < 0

    def check(self, start: int, end: int) -> None:
        """Check the pages under a range of bytes."""
        page, last = start // PAGE, -(-end // PAGE)
        while (page := self._checked.find(0, page, last)) >= 0:
            if crc32(self.data[page * PAGE : (page + 1) * PAGE]) != self._checksums[page]:
                self._fail("a checksum does not match")
            self._checked[page] = 1

    def check_each(self, offsets: Ints) -> None:
        """Check the pages under some single bytes."""
        pages = offsets // PAGE
        waiting = pages[~np.frombuffer(self._checked, bool).take(pages)]
        for page in set(waiting.tolist()):
            self.check(page * PAGE, (page + 1) * PAGE)


class CheckedArray(NDArrayOperatorsMixin):
    """Stands for a mapped array. Taking rows checks those rows; any other use checks them all."""

    def __init__(self, array: Matrix, offset: int, pages: Pages) -> None:
        self._array, self._offset, self._pages = array, offset, pages
        self._end, self._stride = offset + array.nbytes, array.nbytes // len(array)
        self.shape, self.dtype = array.shape, array.dtype

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, key: Any) -> Any:
        if type(key) is slice and key.step is None:
            first, last, _ = key.indices(self.shape[0])
            offset, stride = self._offset, self._stride
            self._pages.check(offset + first * stride, offset + last * stride)
            return self._array[key]
        self._check_rows(key)
        return self._array[key]

    def take(self, indices: Any, axis: int | None = None, **options: Any) -> Any:
        by_rows = not options and (axis == 0 or len(self.shape) == 1)
        self._check_rows(indices if by_rows else None)
        return self._array.take(indices, axis, **options)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Matrix:
        self._pages.check(self._offset, self._end)
        return np.array(self._array, dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        plain = (np.asarray(each) if isinstance(each, CheckedArray) else each for each in inputs)
        return getattr(ufunc, method)(*plain, **options)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(np.asarray(self), name)

    def _check_rows(self, rows: Any) -> None:
        if self._pages.are_checked(self._offset, self._end):
            return
        if type(rows) is not np.ndarray or rows.dtype.kind not in "iu" or self._stride > PAGE:
            self._pages.check(self._offset, self._end)
        elif rows.size and rows.min() < 0:
            self._check_rows(rows % len(self))
        else:
            starts = rows.astype(np.int64) * self._stride + self._offset
            self._pages.check_each(starts)
            if self._offset % self._stride or PAGE % self._stride:  # A row may span two pages.
                self._pages.check_each(starts + (self._stride - 1))
