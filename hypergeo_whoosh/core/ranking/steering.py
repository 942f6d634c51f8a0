"""The user's corrections to what was learnt. They are kept as typed, so they outlive a model."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from hypergeo_whoosh.core.text.inflections import word_key

Lists = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Steering:
    """A word blocked with no relatives named has none but those pinned to it."""

    blocked: Lists = field(default_factory=dict)
    pinned: Lists = field(default_factory=dict)

    @classmethod
    def from_lists(cls, blocked: dict[str, list[str]], pinned: dict[str, list[str]]) -> Steering:
        for lists in (blocked, pinned):
            if not isinstance(lists, dict) or not all(
                isinstance(words, list) and all(isinstance(word, str) for word in words)
                for words in lists.values()
            ):
                raise ValueError("expected a list of words for each word")
        return cls(*({w: tuple(each) for w, each in lists.items()} for lists in (blocked, pinned)))

    def block(self, word: str, relatives: tuple[str, ...]) -> Steering:
        whole = not relatives or self.blocked.get(word) == ()
        listed = () if whole else _joined(self.blocked.get(word, ()), relatives)
        return Steering({**self.blocked, word: listed}, _dropped(self.pinned, word, relatives))

    def pin(self, word: str, relatives: tuple[str, ...]) -> Steering:
        listed = _joined(self.pinned.get(word, ()), relatives)
        return Steering(_dropped(self.blocked, word, relatives), {**self.pinned, word: listed})

    def unblock(self, word: str, relatives: tuple[str, ...]) -> Steering:
        return Steering(_dropped(self.blocked, word, relatives), self.pinned)

    def unpin(self, word: str, relatives: tuple[str, ...]) -> Steering:
        return Steering(self.blocked, _dropped(self.pinned, word, relatives))


def _key(word: str) -> str:
    """A correction is undone by any spelling that it applies to: "Hotels" is "hotel"."""
    return word_key(word.casefold())


def _joined(*lists: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word for words in lists for word in words))


def _dropped(lists: Lists, word: str, relatives: tuple[str, ...]) -> Lists:
    """Take some relatives off a word's list, or the whole list if none is named."""
    key, unwanted, kept = _key(word), set(map(_key, relatives)), {}
    for listed, others in lists.items():
        if _key(listed) != key or (relatives and not others):
            kept[listed] = others
        elif relatives and (
            left := tuple(other for other in others if _key(other) not in unwanted)
        ):
            kept[listed] = left
    return kept
