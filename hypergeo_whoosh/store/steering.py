"""The bytes of the steering file, which users may edit, and of the directory of its pins.

A directory has a checksum, a line of JSON, and its entries. The checksum covers the steering file
too, so where it fits, that file is known to be sound and is parsed only once a pin is needed.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain
from zlib import crc32

import numpy as np

from hypergeo_whoosh.core.ranking.directory import Analyze, Directory
from hypergeo_whoosh.core.ranking.steering import Lists, Steering
from hypergeo_whoosh.core.text import inflections


def read_steering(raw: bytes | None, directory: bytes) -> Steering:
    if raw is None:
        return Steering()
    if directory and directory[:4] == _checksum(raw, directory[4:]):
        line, _, entries = directory[4:].partition(b"\n")
        fields, blocked = json.loads(line, array_hook=tuple)
        pinned = _Unparsed(raw)
        saved = Directory(pinned, np.frombuffer(entries, "<u8").astype(np.uint64))
        return Steering(blocked, pinned, dict.fromkeys(fields, saved))
    return _parse(raw)


def steering_bytes(steering: Steering) -> bytes:
    lists = {"blocked": dict(steering.blocked), "pinned": dict(steering.pinned)}
    return json.dumps(lists, ensure_ascii=False, indent=1).encode(errors="backslashreplace")


def directory_bytes(steering: Steering, raw: bytes, fields: Mapping[str, Analyze]) -> bytes:
    """`raw` is the steering file, and `fields` has each text field's way to find terms."""
    entries = Directory.of(steering.pinned, set(fields.values())).entries.astype("<u8")
    body = json.dumps([sorted(fields), steering.blocked]).encode() + b"\n" + entries.tobytes()
    return _checksum(raw, body) + body


def _parse(raw: bytes) -> Steering:
    found = json.loads(raw, array_hook=tuple)
    if not isinstance(found, dict) or found.keys() - {"blocked", "pinned"}:
        raise ValueError('expected an object with "blocked" and "pinned"')
    for lists in found.values():
        if (
            not isinstance(lists, dict)
            or {*map(type, lists.values())} - {tuple}
            or {*map(type, chain.from_iterable(lists.values()))} - {str}
        ):
            raise ValueError("expected a list of words for each word")
    return Steering(**found)


def _checksum(raw: bytes, body: bytes) -> bytes:
    return crc32(body, crc32(raw, inflections.RULES)).to_bytes(4)


class _Unparsed(Mapping[str, tuple[str, ...]]):
    """The pins of a sound steering file that has some."""

    def __init__(self, raw: bytes) -> None:
        self._raw = raw

    @cached_property
    def _pinned(self) -> Lists:
        return json.loads(self._raw, array_hook=tuple)["pinned"]

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, phrase: str) -> tuple[str, ...]:
        return self._pinned[phrase]

    def __iter__(self) -> Iterator[str]:
        return iter(self._pinned)

    def __len__(self) -> int:
        return len(self._pinned)
