"""The user's corrections to what was learnt. They are kept as typed, so they outlive a model."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import InitVar, dataclass, field
from functools import cached_property
from itertools import chain
from typing import ClassVar
lazy from hashlib import blake2b

from hypergeo_whoosh.core.ranking.directory import Directory
from hypergeo_whoosh.core.text.inflections import word_key

type Lists = Mapping[str, tuple[str, ...]]
type Rule = tuple[str, Iterable[str]]  # A word or phrase, and what is listed for it.

_WEIGHTED = re.compile(r"(.*?\S)\s*\|\s*((?:\d+\.?\d*|\.\d+)(?:[eE]-?\d+)?)")


@dataclass(frozen=True)
class Steering:
    """What is blocked and pinned for each word or phrase.

    A word blocked with no relatives named has none but those pinned to it. A pinned phrase may
    end in a weight, as in "inn|0.5".
    """

    blocked: Lists = field(default_factory=dict)
    pinned: Lists = field(default_factory=dict)
    saved: InitVar[Mapping[str, Directory]] = frozendict()
    directories: ClassVar[Mapping[str, Directory]]  # By field. Not shown, compared or copied.

    def __post_init__(self, saved: Mapping[str, Directory]) -> None:
        object.__setattr__(self, "directories", saved)

    @cached_property
    def digest(self) -> str:
        """Equal for equal lists, and quicker to compare."""
        parts = (
            "\n".join([*lists, *map("\t".join, lists.values())])
            for lists in (self.blocked, self.pinned)
        )
        return blake2b("\0".join(parts).encode(errors="replace"), digest_size=16).hexdigest()

    def block(self, rules: list[Rule]) -> Steering:
        blocked = dict(self.blocked)
        for word, relatives in rules:
            whole = not relatives or blocked.get(word) == ()
            blocked[word] = () if whole else (*dict.fromkeys([*blocked.get(word, ()), *relatives]),)
        return Steering(blocked, _dropped(self.pinned, rules))

    def pin(self, rules: list[Rule]) -> Steering:
        """Pinning a phrase again gives it its new weight."""
        changed: dict[str, dict[str, str]] = {}
        for phrase, others in rules:
            if phrase not in changed:
                changed[phrase] = _by_phrase(self.pinned.get(phrase, ()))
            changed[phrase] |= _by_phrase(others)
        pinned = {phrase: tuple(others.values()) for phrase, others in changed.items()}
        return Steering(_dropped(self.blocked, rules), {**self.pinned, **pinned})

    def unblock(self, rules: list[Rule]) -> Steering:
        return Steering(_dropped(self.blocked, rules), self.pinned)

    def unpin(self, rules: list[Rule]) -> Steering:
        return Steering(self.blocked, _dropped(self.pinned, rules))


def weighed(listed: str) -> tuple[str, float]:
    """Part a pinned phrase from its weight. None counts for more than what was typed."""
    found = "|" in listed and _WEIGHTED.fullmatch(listed)
    return (found[1], min(1.0, float(found[2]))) if found else (listed, 1.0)


def _by_phrase(listed: Iterable[str]) -> dict[str, str]:
    return {weighed(each)[0]: each for each in listed}


def _key(listed: str) -> tuple[str, ...]:
    """A correction is undone by any spelling that it applies to: "Hotels" is "hotel"."""
    return tuple(map(word_key, weighed(listed)[0].casefold().split()))


def _dropped(lists: Lists, rules: list[Rule]) -> Lists:
    """Take each rule's relatives off its phrase's list, or the whole list if it names none."""
    if not lists:
        return lists
    named = defaultdict(list)
    for phrase, relatives in rules:
        named[_key(phrase)].append(relatives)
    kept = {}
    for phrase, others in lists.items():
        if (found := named.get(_key(phrase))) is None:
            kept[phrase] = others
        elif all(found):
            unwanted = set(map(_key, chain.from_iterable(found)))
            left = tuple(other for other in others if _key(other) not in unwanted)
            if left or not others:
                kept[phrase] = left
    return kept
