"""Tells a source that has failed from files that someone deleted."""

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any, NoReturn

from hypergeo_whoosh.errors import HypergeoError

# Deleting the last few files of a folder inside a source is an ordinary thing to do.
_FEW = 4


def lineage(path: str) -> list[str]:
    """Return a path and the folders above it, from the innermost outwards."""
    return [path, *map(str, PurePath(path).parents)]


def documents_with(reader: Any, fieldname: str, text: str) -> list[int]:
    if not reader.doc_count_all() or (fieldname, text) not in reader:
        return []
    return list(reader.postings(fieldname, text).all_ids())


def check_losses(
    reader: Any, changes: Mapping[str, int], sources: Mapping[str, list[str]], read: Collection[str]
) -> None:
    """Refuse a run in which a source, or a part that can fail alone, loses most of its documents.

    `changes` is the net number of documents that each file gains, `sources` lists where each
    source leads now and led before, and `read` is the files that are still there.
    """
    lost: Counter[str] = Counter()
    for path, change in changes.items():
        for place in lineage(path):
            lost[place] -= change
    wholes = dict(sources)
    for place, count in sorted(lost.items()):
        is_inside = not sources.keys().isdisjoint(lineage(place)[1:])
        if count > 0 and is_inside and (place in read or _can_be_away(place, count)):
            wholes.setdefault(place, [place])
    for name, places in wholes.items():
        count, held = sum(lost[place] for place in places), 0
        # One document is lost in any ordinary deletion, but not through a link that leads nowhere.
        if count < 1 or (count == 1 and Path(name).exists()):
            continue
        for path in _files_under(reader, places):
            held += len(documents_with(reader, "path", path))
            if held >= 2 * count:
                break
        if held < 2 * count:
            refuse(f"{name} has lost {count:,} of its {held:,} document{'s' * (held != 1)}")


def refuse(loss: str) -> NoReturn:
    raise HypergeoError(
        f"{loss}, so the index was left as it was. Check for a disk that is not mounted, a broken "
        "link or a failed export. To remove the documents, run again with --allow-removal."
    )


def _can_be_away(place: str, lost: int) -> bool:
    """Tell a link, or what may be a mount point without its disk."""
    with suppress(OSError):
        path = Path(place)
        return path.is_symlink() or (
            lost > _FEW and all(entry.name.startswith(".") for entry in path.iterdir())
        )
    return False


def _files_under(reader: Any, places: list[str]) -> Iterator[str]:
    for place in places:
        yield place
        folder = place.rstrip(os.sep) + os.sep
        yield from (term.decode() for term in reader.expand_prefix("path", folder))


def find_gone(reader: Any, paths: Iterable[str], goes: Callable[[int], bool]) -> tuple[str, ...]:
    """Return the outermost files and folders that no longer exist but have documents that stay."""
    gone: set[str] = set()
    for path in paths:
        if not os.path.lexists(path) and gone.isdisjoint(places := lineage(path)):
            *_, outermost = takewhile(lambda place: not os.path.lexists(place), places)
            if not all(map(goes, documents_with(reader, "path", path))):
                gone.add(outermost)
    return tuple(sorted(gone))
