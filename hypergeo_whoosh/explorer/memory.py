"""Keep what is slow to work out, for each set of documents that visitors are allowed."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any


class Memory:
    """Values by name. Threads that want the same one wait for the first to work it out."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, Lock] = {}

    def recall[Value](self, name: Hashable, compute: Callable[[], Value]) -> Value:
        with self._locks.setdefault(name, Lock()):
            if name not in self._values:
                self._values[name] = compute()
            return self._values[name]
