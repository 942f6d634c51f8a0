"""Carries the places of headings and page breaks through the extraction and tidying of a text.

A reader puts a numbered mark at each place. Marks are made of Unicode's noncharacters, which no
real text holds, and are turned into offsets once the text is final.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hypergeo_whoosh.sources.documents import tidy
from hypergeo_whoosh.sources.places import Outline

MARK = re.compile("\ufdd0([0-9]{1,9})\ufdd1")
_LONGEST_HEADING = 200


class Page(NamedTuple):
    """What a reader makes of a file that is one document."""

    title: str
    text: str  # With its marks.
    # For each mark's number: its URL fragment, and its name unless that is the line it starts.
    anchors: Mapping[int, tuple[str, str]] = {}
    url: str = ""


def mark(number: int) -> str:
    return f"\ufdd0{number}\ufdd1"


def unmark(page: Page) -> tuple[str, Outline]:
    """Return a tidy text without its marks, and the outline that they gave it."""
    lines: list[str] = []
    outline: Outline = []
    waiting: list[tuple[str, str]] = []  # A mark belongs to the next line that has text.
    offset = 0
    for line in tidy(page.text).split("\n"):
        if "\ufdd0" in line:
            waiting += filter(None, (page.anchors.get(int(n)) for n in MARK.findall(line)))
            if not (line := MARK.sub("", line).strip()):
                continue
        line = line.rstrip()
        if line and waiting:
            anchor, name = waiting[-1]
            outline.append((offset, anchor, name or " ".join(line[:_LONGEST_HEADING].split())))
            waiting.clear()
        if line or lines:
            lines.append(line)
            offset += len(line) + 1
    return "\n".join(lines).rstrip(), outline
