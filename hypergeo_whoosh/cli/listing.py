"""One page of results, as text or as JSON."""

import argparse
import os
import re
import sys
from itertools import pairwise, zip_longest
from typing import Any
lazy import shutil
lazy from dataclasses import asdict

from hypergeo_whoosh.cli.common import note, print_json, relative, safe
from hypergeo_whoosh.explorer.cards import Cards, as_text
from hypergeo_whoosh.sources import OUTLINE_FIELD, Place, locate
lazy from hypergeo_whoosh import Hit, Match, Passage, Results

_BOLD, _DIM, _MATCH = "1", "2", "1;33"


class Listing:
    def __init__(self, results: Results, args: argparse.Namespace) -> None:
        self._results, self._args = results, args
        self._fields = results.searcher.fields
        self._sort = vars(args).get("sort")
        self._cards = Cards(results.searcher.schema, args.title_field, None, ())
        self._start = (args.page - 1) * args.limit
        self._hits = self._page(results)
        self._stock: Any = None
        self._stock_ranks: dict[int, int] = {}
        plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
        self._colour = sys.stdout.isatty() and not plain

    def compare(self, stock: Results) -> None:
        """Also show what stock Whoosh found."""
        self._stock = stock
        self._stock_ranks = {docnum: rank for rank, (_, docnum) in enumerate(stock.top_n, 1)}

    def show(self, counted: bool = True) -> None:
        """Print the hits, and their count where a pipe does not receive it."""
        if self._args.json:
            print_json([self._record(hit) for hit in self._hits])
            return
        if self._stock is not None:
            self._print_columns()
        if self._stock is None or self._args.explain:
            for hit in self._hits:
                self._print_hit(hit)
        sys.stdout.flush()
        note(self._summary(counted))

    def _page(self, results: Results) -> list[Hit]:
        end = min(self._start + self._args.limit, results.scored_length())
        return [results[rank] for rank in range(self._start, end)]

    def _summary(self, counted: bool) -> str:
        total, end = len(self._results), self._start + len(self._hits)
        if not self._hits:
            last = -(-total // self._args.limit)
            return f"The last page is {last:,}." if total else "Nothing was found."
        more = f" For more, add --page {self._args.page + 1}." * (end < total)
        return f"Results {self._start + 1:,} to {end:,}{f' of {total:,}' * counted}.{more}"

    def _record(self, hit: Hit) -> dict[str, Any]:
        stored = {name: value for name, value in hit.fields().items() if name != OUTLINE_FIELD}
        passage, place = self._best_passage(hit)
        snippet = passage and " ".join(passage.text.split())
        ours = {"score": hit.score, "snippet": snippet, "link": place.link}
        if not stored:
            ours["docnum"] = hit.docnum
        if self._args.explain:
            ours["matches"] = [asdict(match) for match in self._matches(hit)]
        if self._stock is not None:
            ours["stock_rank"] = self._stock_ranks.get(hit.docnum)
        for name in stored.keys() & {"snippet", "link"}:  # Scripts already read the index's own.
            del ours[name]
        return ours | {name + "_" * (name in ours): value for name, value in stored.items()}

    def _matches(self, hit: Hit) -> list[Match]:
        return hit.searcher.explain(self._results.q, hit.docnum, self._results.allowed)

    def _best_passage(self, hit: Hit) -> tuple[Passage | None, Place]:
        """Return the passage from the longest field that has a match, and where it lies."""
        stored = hit.fields()
        texts = {n: as_text(stored.get(n)) for n in self._fields if n != self._cards.title_field}
        names = sorted(filter(texts.get, texts), key=lambda name: -len(texts[name]))
        passages = {name: hit.passage(name, texts[name]) for name in names}
        name = max(names, key=lambda name: bool(passages[name].matches), default=None)
        passage = passages[name] if name else None
        offset = passage.matches[0][0] if passage and passage.matches and name == "text" else -1
        place = locate(stored, offset)
        return passage, place if place.link else Place(self._cards.address(stored), place.heading)

    def _print_hit(self, hit: Hit) -> None:
        stored, title = hit.fields(), self._title(hit)
        passage, place = self._best_passage(hit)
        heading = f" › {place.heading}" if place.heading and place.heading not in title else ""
        figure = as_text(stored.get(self._sort, "")) if self._sort else f"{hit.score:.2f}"
        line = self._paint(safe(title), _BOLD) + safe(heading)
        print(f"{hit.rank + 1:2}. {line}  {self._paint(safe(figure), _DIM)}".rstrip())
        if where := "  ".join(each for each in self._addresses(stored, place) if each != title):
            print("   ", self._paint(safe(where), _DIM))
        if passage:
            print("   ", self._marked(passage))
        if self._args.explain:
            print("    Matched:", safe(_describe(self._matches(hit))))
        print()

    def _title(self, hit: Hit) -> str:
        return relative(self._cards.title(hit.fields(), hit.docnum))

    def _addresses(self, stored: dict[str, Any], place: Place) -> list[str]:
        """Return a document's id and its link. A file's path stands for both."""
        key = relative(as_text(stored.get(self._cards.id_field or "id", stored.get("path"))))
        if place.link and place.link.startswith("file:"):
            return [key + "".join(place.link.partition("#")[1:])]
        return list(filter(None, [key, place.link]))

    def _marked(self, passage: Passage) -> str:
        cuts = [0, *(n - passage.start for span in passage.matches for n in span), None]
        pieces = [safe(re.sub(r"\s+", " ", passage.text[a:b])) for a, b in pairwise(cuts)]
        for n in range(1, len(pieces), 2):
            pieces[n] = self._paint(pieces[n], _MATCH) if self._colour else f"*{pieces[n]}*"
        return "… " * (passage.start > 0) + "".join(pieces).strip()

    def _print_columns(self) -> None:
        width = max(min(shutil.get_terminal_size((100, 0)).columns, 140) // 2 - 2, 20)

        def cell(hit: Hit | None, mark: str = " ") -> str:
            text = "" if hit is None else safe(f"{mark}{hit.rank + 1:2}. {self._title(hit)}")
            return (text if len(text) <= width else text[: width - 1] + "…").ljust(width)

        heads = (
            f" Stock Whoosh: {len(self._stock):,} found",
            f" Hypergeo: {len(self._results):,} found",
        )
        print(self._paint(f"{heads[0]:{width}}  {heads[1]}", _BOLD))
        for stock, ours in zip_longest(self._page(self._stock), self._hits):
            is_new = ours is not None and ours.docnum not in self._stock_ranks
            print(f"{cell(stock)}  {cell(ours, '+' if is_new else ' ')}".rstrip())
        if any(hit.docnum not in self._stock_ranks for hit in self._hits):
            print(self._paint(" " * (width + 2) + "+ stock Whoosh does not find it", _DIM))
        print()

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._colour else text


def _describe(matches: list[Match]) -> str:
    found: dict[str, dict[str, float]] = {}
    for match in matches:
        found.setdefault(match.typed, {}).setdefault(match.found, match.weight)
    parts = []
    for typed, words in found.items():
        listed = ", ".join(word + f" {weight:.2f}" * (weight < 1) for word, weight in words.items())
        parts.append(typed if listed == typed else f"{typed} ({listed})")
    return ", ".join(parts) or "by topic alone"
