"""The bytes of a file: a tree of plain values and arrays, with checksums.

A file is a header (magic, format number), the raw arrays, a checksum for each page of those, a
JSON description, and a trailer with the description's length and checksum. Reading it runs no
code and copies no array. What the tree means is up to the reader of its format.
"""

import json
import math
import mmap
import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NoReturn

import numpy as np
from isal.isal_zlib import crc32

from hypergeo_whoosh.store.pages import PAGE, CheckedArray, Pages

FORMAT = 2
_MAGIC = b"HYPERGEO"
_HEADER = struct.Struct("<8sI")
_TRAILER = struct.Struct("<II")
_ALIGNMENT = 64


def write_tree(file: BinaryIO, tree: object) -> None:
    """`file` must be open for reading too."""

    def describe(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        file.write(bytes(-file.tell() % _ALIGNMENT))
        offset = file.tell()
        file.write(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        return {"dtype": value.dtype.name, "shape": value.shape, "offset": offset}

    file.write(_HEADER.pack(_MAGIC, FORMAT))
    described = json.loads(json.dumps(tree, default=describe))
    file.write(bytes(-file.tell() % PAGE))
    file.seek(0)
    checksums = np.fromiter(map(crc32, iter(partial(file.read, PAGE), b"")), np.uint32)
    description = json.dumps({"pages": len(checksums), "record": described}).encode()
    trailer = _TRAILER.pack(len(description), crc32(description))
    file.write(checksums.tobytes() + description + trailer)


def read_tree[Record](
    path: Path,
    build: Callable[[int, Any], Record],
    fail: Callable[[str], NoReturn],
    at_once: float = math.inf,
) -> Record:
    """Map a file, and `build` a record from its format number and its tree.

    Arrays of up to `at_once` bytes are checked now, and larger ones as they are read. `fail` is
    told what is wrong with the file, whenever that comes to light.
    """

    def damaged(reason: object) -> NoReturn:
        fail(f"is damaged ({reason})")

    with path.open("rb") as file:
        try:
            data = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            magic, version = _HEADER.unpack_from(data)
            if magic == _MAGIC and version > FORMAT:
                fail(f"is in format {version}, which needs a newer hypergeo_whoosh")
            length, checksum = _TRAILER.unpack(data[-_TRAILER.size :])
            description = data[-_TRAILER.size - length : -_TRAILER.size]
            if magic != _MAGIC or crc32(description) != checksum:
                damaged("its ends are not intact")
            contents = json.loads(bytes(description))
            count = contents["pages"]
            if len(data) != count * (PAGE + 4) + length + _TRAILER.size:
                damaged("its length is wrong")
            pages = Pages(data, np.frombuffer(data, np.uint32, count, count * PAGE), damaged)
            return build(version, _with_arrays(contents["record"], pages, at_once))
        except (ValueError, LookupError, TypeError, struct.error) as error:
            damaged(error)


def _with_arrays(value: Any, pages: Pages, at_once: float) -> Any:
    if isinstance(value, list):
        return [_with_arrays(item, pages, at_once) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() != {"dtype", "shape", "offset"}:
        return {name: _with_arrays(item, pages, at_once) for name, item in value.items()}
    shape, offset = value["shape"], value["offset"]
    array = np.frombuffer(pages.data, value["dtype"], math.prod(shape), offset).reshape(shape)
    if array.nbytes > at_once:
        return CheckedArray(array, offset, pages)
    pages.check(offset, offset + array.nbytes)
    return array
