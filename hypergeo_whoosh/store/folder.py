"""The files that belong to one index, and the order in which they change.

Models and segment caches never change once written. A pointer file names the current model,
and replacing that pointer is the only step that readers can see.
"""

import json
import math
import os
import re
import secrets
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn
from weakref import WeakValueDictionary

from hypergeo_whoosh.core.model.cache import Cache, recipe
from hypergeo_whoosh.core.model.meanings import Encodings
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.ranking.directory import SHORT, Analyze
from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.errors import ModelError
from hypergeo_whoosh.store import records
from hypergeo_whoosh.store.layout import read_tree, write_tree
from hypergeo_whoosh.store.pages import PAGE
from hypergeo_whoosh.store.steering import directory_bytes, read_steering, steering_bytes
from hypergeo_whoosh.store.writing import locked, replace

_ID = "[0-9a-f]{16}"
_TRAIN = "Call train(), or run: hypergeo train INDEX_DIR"
_UPDATE = "Delete it, and call update() or run: hypergeo update INDEX_DIR"


def stamp(path: str | Path) -> tuple[int, ...] | None:
    """Return what changes whenever a file does, or None if there is none to be seen."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns, status.st_ino, status.st_ctime_ns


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
        self._known_steering: tuple[object, Steering] = None, Steering()

    def current(self) -> str | None:
        """Return the id of the current model, if there is one."""
        raw = _read(self._pointer)
        if raw is not None and not re.fullmatch(_ID.encode(), raw.strip()):
            raise DamageError(f"{self._pointer} is damaged. {_TRAIN}")
        return raw.strip().decode() if raw else None

    def model(self, model_id: str, afresh: bool = False) -> Model:
        """Return the same object for as long as its file is unchanged, unless asked `afresh`."""
        name = f"{model_id}.model"
        if model := self._open(name, records.read_model, _TRAIN, afresh, math.inf):
            return model
        raise ModelError(f"{self._path(name)} is missing. {_TRAIN}")

    def cache(
        self, model_id: str, model: Model, segment: str, afresh: bool, at_once: float = math.inf
    ) -> Cache | None:
        """Return a segment's cache. Arrays of over `at_once` bytes are checked as they are read."""
        build = partial(records.read_cache, model)
        return self._open(_cache_name(model_id, segment), build, _UPDATE, afresh, at_once)

    def encodings(self, model_id: str, model: Model) -> dict[str, Encodings]:
        """Return the encodings in a model's caches by segment, with those of merged segments."""
        found, ours = {}, re.compile(rf"{re.escape(self._prefix)}{model_id}-({_ID})\.cache")
        for path in sorted(self.folder.iterdir()) if model.meanings else ():
            with suppress(ModelError):
                named = ours.fullmatch(path.name)
                if named and (cache := self.cache(model_id, model, named[1], True, PAGE)):
                    found[named[1]] = cache.encodings
        return found

    def switches(self) -> list[str]:
        """Return the files that say which model and which steering are in use."""
        return [str(self._pointer), str(self._steering)]

    def files(self, model_id: str, segments: Iterable[str]) -> list[str]:
        """Return where a model and the caches of some segments lie, or would."""
        names = f"{model_id}.model", *(_cache_name(model_id, segment) for segment in segments)
        return [str(self._path(name)) for name in names]

    def publish(self, model: Model, caches: Iterable[tuple[str, Cache]]) -> None:
        """Write a model and its segments' caches, and then make it the current one."""
        model_id = secrets.token_hex(8)
        with locked(self._path("lock"), self._index_folder):
            self._sweep()  # What a killed trainer left may be what fills the disk.
            try:
                self._save(f"{model_id}.model", records.model_tree(model))
                written = [self._save_cache(model_id, model, *pair) for pair in caches]
                self._vouch_for(model, written)
                replace(self._pointer, lambda file: file.write(model_id.encode()), self._rights())
            finally:
                self._sweep()

    def complete(
        self,
        model_id: str,
        model: Model,
        segments: Mapping[str, Callable[[], Cache]],
        keep: Callable[[], Collection[str]],
        again: Collection[str] = (),
    ) -> list[str] | None:
        """Make the caches that some segments lack, and drop those of segments not in `keep()`.

        Return the segments that were placed, or None if that model has been replaced. A cache is
        read only if its file has changed since it was written or last checked. Those in
        `again` are made even if they are there.
        """
        with locked(self._path("lock"), self._index_folder):
            if self.current() != model_id:
                return None
            self._sweep(keep())
            receipt, placed = _read(self._path("checked")) or b"", []
            names = [_cache_name(model_id, segment) for segment in segments]
            for name, (segment, place) in zip(names, segments.items(), strict=True):
                with suppress(ModelError):
                    if segment not in again and (
                        self._receipt(model, name) in receipt
                        or self.cache(model_id, model, segment, afresh=True)
                    ):
                        continue
                self._save_cache(model_id, model, segment, place())
                placed.append(segment)
            self._vouch_for(model, names, receipt)
            return placed

    def steering(self) -> Steering:
        """Return the same object for as long as its files are unchanged."""
        directory, known = self._path("pins"), self._known_steering
        if (stamps := (stamp(self._steering), stamp(directory)))[0] and known[0] == stamps:
            return known[1]
        try:
            steering = read_steering(_read(self._steering), _read_if_possible(directory))
        except (ValueError, RecursionError) as error:
            raise DamageError(
                f"{self._steering} is damaged ({error}). Mend it, or delete it and lose its lists."
            ) from error
        self._known_steering = stamps, steering
        return steering

    def steer(
        self, change: Callable[[Steering], Steering], fields: Callable[[], Mapping[str, Analyze]]
    ) -> None:
        """The pins' directory is written first, so that no reader of the new lists lacks it."""
        with locked(self._path("steering.lock"), self._index_folder):
            steering = change(old := self.steering())
            raw = _read_if_possible(self._steering) if steering is old else steering_bytes(steering)
            if len(steering.pinned) > SHORT:
                directory = directory_bytes(steering, raw, fields())
                replace(self._path("pins"), lambda file: file.write(directory), self._rights())
            else:
                self._path("pins").unlink(missing_ok=True)
            if steering is not old:
                replace(self._steering, lambda file: file.write(raw), self._rights())

    def _path(self, suffix: str) -> Path:
        return self.folder / (self._prefix + suffix)

    def _open[Record](
        self,
        suffix: str,
        build: Callable[[int, Any], Record],
        remedy: str,
        afresh: bool,
        at_once: float,
    ) -> Record | None:
        path, damage = self._path(suffix), self._damage
        key = suffix, stamp(path)

        def fail(reason: str) -> NoReturn:
            damage[key] = f"{path} {reason}. {remedy}"
            raise DamageError(damage[key])

        if not afresh and key in damage:
            raise DamageError(damage[key])
        if not afresh and (known := self._opened.get(key)):
            return known
        try:
            record = read_tree(path, build, fail, at_once)
        except FileNotFoundError:
            return None
        except OSError as error:
            raise _unreadable(path, error) from error
        return record if afresh or record is None else self._opened.setdefault(key, record)

    def _save(self, suffix: str, tree: object) -> None:
        """Replacing the pointer syncs the folder, and a cache that is lost is made again."""
        replace(self._path(suffix), partial(write_tree, tree=tree), self._rights(), False)

    def _save_cache(self, model_id: str, model: Model, segment: str, cache: Cache) -> str:
        self._save(name := _cache_name(model_id, segment), records.cache_tree(model, cache))
        return name

    def _receipt(self, model: Model, name: str) -> bytes:
        return f"{name} {stamp(self._path(name))} {json.dumps(recipe(model))}\n".encode()

    def _vouch_for(self, model: Model, names: list[str], before: bytes = b"") -> None:
        """Note that some caches are sound as they are now, so that no update reads them again."""
        if (receipt := b"".join(self._receipt(model, name) for name in names)) != before:
            replace(self._path("checked"), lambda file: file.write(receipt), self._rights(), False)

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
        ours = re.compile(rf"({_ID})(?:\.model|-({_ID})\.cache)(\.tmp)?|(?:current|checked)\.tmp")
        for path in self.folder.iterdir():
            if path.name.startswith(self._prefix) and (
                found := ours.fullmatch(path.name, len(self._prefix))
            ):
                model_id, segment, draft = found.groups()
                stale = segment and keep is not None and segment not in keep
                if draft or stale or not current or model_id != current:
                    with suppress(OSError):  # Windows refuses while a reader has it mapped.
                        path.unlink()


def _cache_name(model_id: str, segment: str) -> str:
    return f"{model_id}-{segment}.cache"


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise _unreadable(path, error) from error


def _unreadable(path: Path, error: OSError) -> ModelError:
    return ModelError(f"Cannot read {path}: {error.strerror}. Check its path and permissions.")


def _read_if_possible(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
