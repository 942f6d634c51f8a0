"""Choose where in a text a query's words meet best, and cut a readable excerpt around that."""

import re
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass

type Span = tuple[int, int]
type Mention = tuple[int, int, int]  # Start, end, and the word's number in the order of the query.

# All lengths are in characters.
LENGTH = 200  # Of an excerpt: two lines on a page of results.
_SHORTEST = 100  # Several excerpts share the room of one, down to this.
_REACH = 170  # Words that lie further apart are not shown together.
_NEAR = 10  # A gap of this size halves what two words gain by being neighbours.
# What neighbours gain, as a share of the lighter one. Showing another word is usually worth more.
_IN_ORDER, _OUT_OF_ORDER = 0.3, 0.1
_SHOWN = 0.01  # What is left of a word's weight once an excerpt has shown it.
_RESCORED = 5  # After this many excerpts the rest keep their order, as rescoring is slow.

# Each of these matches up to the last boundary of its kind. A line break before a small letter
# only wraps a line, and the last dot of "e.g." ends no sentence.
_STOP = r"""[.!?。！？\n](?:(?<=[.!?])(?<!\.\w\.)["'”’)]?(?=\s)|(?<=[。！？])|(?<=\n)(?![a-z]))"""
_TO_LAST_STOP = re.compile(rf"(?s).*{_STOP}").match
_TO_LAST_GAP = re.compile(r"(?s).*[\s，、]").match
_GAP = re.compile(r"[\s，、]").search


@dataclass(frozen=True, slots=True)
class Passage:
    """The characters `start` to `end` of a text. `matches` count from the start of the text too."""

    text: str
    start: int
    end: int
    matches: tuple[Span, ...]


def best_span(text: str, mentions: Sequence[Mention], weights: Sequence[float]) -> Span:
    """Return the best excerpt for some sorted mentions, of which there is at least one."""
    _, first, last = min(_meetings(mentions, weights))
    return around(text, (first, last), LENGTH, 0, len(text))


def add_spans(
    spans: list[Span], count: int, text: str, mentions: Sequence[Mention], weights: Sequence[float]
) -> None:
    """Add excerpts to a sorted list until it has `count`. Each prefers words not yet shown."""
    length = max(LENGTH // max(count, 1), _SHORTEST)
    waiting: list[tuple[float, int, int]] | None = None
    while len(spans) < count:
        if waiting is None:
            left = [each for each in mentions if not _is_taken(spans, each[0], each[1])]
            shown = {word for _, _, word in {*mentions}.difference(left)}
            worths = [x * _SHOWN if word in shown else x for word, x in enumerate(weights)]
            waiting = sorted(_meetings(left, worths), reverse=True)
        if not waiting:
            return
        _, first, last = waiting.pop()
        if not _is_taken(spans, first, last):
            slot = bisect(spans, (first, last))
            floor = spans[slot - 1][1] if slot else 0
            ceiling = spans[slot][0] if slot < len(spans) else len(text)
            spans.insert(slot, around(text, (first, last), length, floor, ceiling))
            waiting = None if len(spans) < _RESCORED else waiting


def _is_taken(spans: list[Span], start: int, end: int) -> bool:
    slot = bisect(spans, (end, 0))
    return slot > 0 and spans[slot - 1][1] > start


def _meetings(
    mentions: Sequence[Mention], weights: Sequence[float]
) -> list[tuple[float, int, int]]:
    """Return (-worth, start, end) of the stretch from each mention on, so the best sorts first.

    A stretch is worth the weights of its words, and more if they are close and in order.
    """
    meetings, count = [], len(mentions)
    for first, (start, end, word) in enumerate(mentions, 1):
        worth, seen, limit = weights[word], 1 << word, start + _REACH
        last, last_end = word, end
        while first < count:
            next_start, next_end, other = mentions[first]
            if next_end > limit:
                break
            if not seen >> other & 1:
                seen |= 1 << other
                weight, before = weights[other], weights[last]
                share = _IN_ORDER if other > last else _OUT_OF_ORDER
                if next_start > last_end:
                    share *= _NEAR / (_NEAR + next_start - last_end)
                worth += weight + share * (weight if weight < before else before)
                if next_end > end:
                    end = next_end
            elif end == last_end and seen == 1 << other:
                break  # The stretch that starts at this repeat is tighter.
            last, last_end = other, next_end
            first += 1
        meetings.append((-worth, start, end))
    return meetings


def around(text: str, core: Span, length: int, floor: int, ceiling: int) -> Span:
    """Widen a stretch to about `length`, between `floor` and `ceiling`.

    The excerpt starts and ends with a sentence if it can, and otherwise with a word.
    """
    first, last = core
    room = max(length - (last - first), 30)

    earliest = first - room * 2 // 3
    if stop := _TO_LAST_STOP(text, max(earliest, floor), first + 1):
        start = min(stop.end(), first)
    elif earliest <= floor:
        start = floor
    elif gap := _GAP(text, first - room // 3, first):
        start = gap.end()
    else:
        start = first

    latest = start + room + last - first
    if latest >= ceiling:
        end = ceiling
    elif cut := (
        _TO_LAST_STOP(text, max(last, latest - length // 2), latest)
        or _TO_LAST_GAP(text, last, latest)
    ):
        end = cut.end()
    else:
        end = latest

    while start < first and text[start].isspace():
        start += 1
    while end > last and text[end - 1].isspace():
        end -= 1
    return start, end


def merged(mentions: Sequence[Mention]) -> list[Span]:
    """Join sorted mentions that touch, as n-grams and the parts of an identifier do."""
    spans: list[Span] = []
    reached = -1
    for start, end, _ in mentions:
        if start > reached:
            spans.append((start, end))
            reached = end
        elif end > reached:
            spans[-1] = spans[-1][0], end
            reached = end
    return spans
