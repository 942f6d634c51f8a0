"""One frozen dataclass of arrays and plain values in one file.

The file is a header (magic, format version), the raw arrays, a checksum for each page of those,
a JSON description, and a trailer with the description's length and checksum. Reading it runs no
code and copies no array.
"""

import dataclasses
import json
import math
import mmap
import struct
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NoReturn, TypeVar, get_args, get_origin, get_type_hints
from zlib import crc32

import numpy as np

from hypergeo_whoosh.store.pages import PAGE, CheckedArray, Pages

FORMAT = 1
_MAGIC = b"HYPERGEO"
_HEADER = struct.Struct("<8sI")
_TRAILER = struct.Struct("<II")
_ALIGNMENT = 256

Record = TypeVar("Record")


def write_record(file: BinaryIO, record: object) -> None:
    """`file` must be open for reading too."""

    def describe(value: Any) -> Any:
        if dataclasses.is_dataclass(value):
            return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        if isinstance(value, np.generic):
            return value.item()
        file.write(bytes(-file.tell() % _ALIGNMENT))
        offset = file.tell()
        file.write(np.ascontiguousarray(value).reshape(-1).view(np.uint8).data)
        return {"dtype": value.dtype.name, "shape": value.shape, "offset": offset}

    file.write(_HEADER.pack(_MAGIC, FORMAT))
    tree = json.loads(json.dumps(record, default=describe))
    file.write(bytes(-file.tell() % PAGE))
    file.seek(0)
    checksums = np.fromiter(map(crc32, iter(partial(file.read, PAGE), b"")), np.uint32)
    description = json.dumps({"pages": len(checksums), "record": tree}).encode()
    trailer = _TRAILER.pack(len(description), crc32(description))
    file.write(checksums.tobytes() + description + trailer)


def read_record[Record](
    path: Path, kind: type[Record], fail: Callable[[str], NoReturn], at_once: float = math.inf
) -> Record:
    """Map a record. Arrays of up to `at_once` bytes are checked now, and larger ones as read.

    `fail` is told what is wrong with the file, whenever that comes to light.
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
            if (magic, version) != (_MAGIC, FORMAT) or crc32(description) != checksum:
                damaged("its ends are not intact")
            contents = json.loads(bytes(description))
            count = contents["pages"]
            if len(data) != count * (PAGE + 4) + length + _TRAILER.size:
                damaged("its length is wrong")
            pages = Pages(data, np.frombuffer(data, np.uint32, count, count * PAGE), damaged)
            return _rebuild(kind, contents["record"], pages, at_once)
        except (ValueError, LookupError, TypeError, struct.error) as error:
            damaged(error)


def _rebuild(kind: Any, value: Any, pages: Pages, at_once: float) -> Any:
    if dataclasses.is_dataclass(kind):
        hints = get_type_hints(kind)
        value = {"projector" if name == "encoder" else name: value[name] for name in value}
        parts = {name: _rebuild(hints[name], value[name], pages, at_once) for name in value}
        return kind(**parts)  # type: ignore[operator]
    if get_origin(kind) is tuple:
        return tuple(_rebuild(get_args(kind)[0], item, pages, at_once) for item in value)
    if not isinstance(value, dict):
        return value
    shape, offset = value["shape"], value["offset"]
    array = np.frombuffer(pages.data, value["dtype"], math.prod(shape), offset).reshape(shape)
    if array.nbytes > at_once:
        return CheckedArray(array, offset, pages)
    pages.check(offset, offset + array.nbytes)
    return array
