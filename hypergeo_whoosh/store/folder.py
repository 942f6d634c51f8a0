"""The files that belong to one index, and the order in which they change.

Models and segment caches never change once written. A pointer file names the current model,
and replacing that pointer is the only step that readers can see.
"""

import dataclasses
import json
import math
import os
import re
import secrets
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from hypergeo_whoosh.core.model.cache import Placement
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.errors import ModelError
from hypergeo_whoosh.store.records import Record, read_record, write_record
from hypergeo_whoosh.store.writing import locked, replace

_ID = "[0-9a-f]{16}"
_REMEDIES = {
    Model: "Call train(), or run: hypergeo train INDEX_DIR",
    Placement: "Call update(), or run: hypergeo update INDEX_DIR",
}


class DamageError(ModelError):
    """A file cannot be used. A large cache may show this only in the middle of a search."""


class Store:
    """Flat files named `hypergeo-<indexname>.*`, which no Whoosh operation deletes."""

    def __init__(self, folder: Path, index_folder: Path, indexname: str) -> None:
        self.folder, self._index_folder, self._indexname = folder, index_folder, indexname
        self._prefix = f"hypergeo-{indexname}."
        self._pointer, self._steering = self._path("current"), self._path("steering")
        # Both go by a file's name, size and times, so that a changed file is read again.
        self._opened: WeakValueDictionary[object, Any] = WeakValueDictionary()
        self._damage: dict[object, str] = {}

    def current(self) -> str | None:
        """Return the id of the current model, if there is one."""
        raw = _read(self._pointer)
        if raw is not None and not re.fullmatch(_ID.encode(), raw.strip()):
            raise DamageError(f"{self._pointer} is damaged. {_REMEDIES[Model]}")
        return raw.strip().decode() if raw else None

    def model(self, model_id: str, afresh: bool = False) -> Model:
        """Return the same object for as long as its file is unchanged, unless asked `afresh`."""
        name = f"{model_id}.model"
        if model := self._open(name, Model, afresh, math.inf):
            return model
        raise ModelError(f"{self._path(name)} is missing. {_REMEDIES[Model]}")

    def placement(
        self, model_id: str, segment: str, afresh: bool = False, at_once: float = math.inf
    ) -> Placement | None:
        """Return a segment's cache. Arrays of over `at_once` bytes are checked as they are read."""
        return self._open(f"{model_id}-{segment}.cache", Placement, afresh, at_once)

    def publish(self, model: Model, placements: Iterable[tuple[str, Placement]]) -> None:
        """Write a model and its segments' caches, and then make it the current one."""
        model_id = secrets.token_hex(8)
        with locked(self._path("lock"), self._index_folder):
            self._sweep()  # What a killed trainer left may be what fills the disk.
            try:
                self._save(f"{model_id}.model", model)
                for segment, placement in placements:
                    self._save(f"{model_id}-{segment}.cache", placement)
                replace(self._pointer, lambda file: file.write(model_id.encode()), self._rights())
            finally:
                self._sweep()

    def add(
        self,
        model_id: str,
        placements: Iterable[tuple[str, Placement]],
        keep: Callable[[], Collection[str]],
    ) -> bool:
        """Cache more segments for a model, and drop the caches of those not in `keep()`.

        Return False if that model has been replaced.
        """
        with locked(self._path("lock"), self._index_folder):
            if self.current() != model_id:
                return False
            self._sweep(keep())
            for segment, placement in placements:
                self._save(f"{model_id}-{segment}.cache", placement)
            return True

    def steering(self) -> Steering:
        try:
            return _parse_steering(_read(self._steering))
        except (ValueError, RecursionError) as error:
            raise DamageError(
                f"{self._steering} is damaged ({error}). Mend it, or delete it and lose its lists."
            ) from error

    def steer(self, change: Callable[[Steering], Steering]) -> None:
        with locked(self._path("steering.lock"), self._index_folder):
            lists = dataclasses.asdict(change(self.steering()))
            raw = json.dumps(lists, ensure_ascii=False, indent=1).encode(errors="backslashreplace")
            replace(self._steering, lambda file: file.write(raw), self._rights())

    def _path(self, suffix: str) -> Path:
        return self.folder / (self._prefix + suffix)

    def _open(self, suffix: str, kind: type[Record], afresh: bool, at_once: float) -> Record | None:
        path, damage = self._path(suffix), self._damage

        def fail(reason: str) -> NoReturn:
            damage[key] = f"{path} {reason}. {_REMEDIES[kind]}"
            raise DamageError(damage[key])

        try:
            status = path.stat()
            key = suffix, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
            if afresh:
                return read_record(path, kind, fail)
            if key in damage:
                raise DamageError(damage[key])
            known = self._opened.get(key)
            return known or self._opened.setdefault(key, read_record(path, kind, fail, at_once))
        except FileNotFoundError:
            return None
        except OSError as error:
            raise _unreadable(path, error) from error

    def _save(self, suffix: str, record: object) -> None:
        replace(self._path(suffix), partial(write_record, record=record), self._rights())

    def _rights(self) -> os.stat_result | None:
        """Our files hold the index's words, so they get the owner and mode of its latest commit."""
        commit = re.compile(rf"_{re.escape(self._indexname)}_\d+\.toc")
        for _ in range(3):  # The next commit may remove this one as we look.
            with suppress(FileNotFoundError):
                for path in self._index_folder.iterdir():
                    if commit.fullmatch(path.name):
                        return path.stat()
        return None

    def _sweep(self, keep: Collection[str] | None = None) -> None:
        """Delete drafts, old models and stale caches. Readers keep what they have mapped."""
        try:
            current = self.current()
        except DamageError:
            current = None
        ours = re.compile(rf"({_ID})(?:\.model|-({_ID})\.cache)(\.tmp)?|current\.tmp")
        for path in self.folder.iterdir():
            if path.name.startswith(self._prefix) and (
                found := ours.fullmatch(path.name, len(self._prefix))
            ):
                model_id, segment, draft = found.groups()
                stale = segment and keep is not None and segment not in keep
                if draft or stale or not current or model_id != current:
                    with suppress(OSError):  # Windows refuses while a reader has it mapped.
                        path.unlink()


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: OSError) -> ModelError:
    return ModelError(f"Cannot read {path}: {error.strerror}. Check its path and permissions.")


@lru_cache(8)  # Every searcher reads the file.
def _parse_steering(raw: bytes | None) -> Steering:
    lists = {} if raw is None else json.loads(raw)
    if not isinstance(lists, dict) or lists.keys() - {"blocked", "pinned"}:
        raise ValueError('expected an object with "blocked" and "pinned"')
    return Steering.from_lists(lists.get("blocked", {}), lists.get("pinned", {}))
