"""A document as the JSON API presents it, and the id by which it is asked for again."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, pairwise

from whoosh import query

from hypergeo_whoosh import Hit, sources
from hypergeo_whoosh.explorer.cards import Stored, opening
from hypergeo_whoosh.explorer.site import Json, MissingError, Visit, digest

_SNIPPET = 200  # Characters.
_SPACES = re.compile(r"\s+")
_KEYLESS = re.compile(r"([0-9]{1,11})~([0-9a-f]+)")


def card(visit: Visit, docnum: int) -> Json:
    """Present a document with its first lines."""
    stored = visit.searcher.stored_fields(docnum)
    text = visit.text(stored)
    return _card(visit, docnum, stored, text, [opening(text, _SNIPPET)] if text else None)


def hit_card(visit: Visit, hit: Hit) -> Json:
    """Present a hit with its best passage, and link to that place."""
    stored, name = hit.fields(), visit.atlas.text_field
    text = visit.text(stored)
    found = _card(visit, hit.docnum, stored, text, None) | {"score": round(hit.score, 4)}
    if not text:
        return found
    passage = hit.passage(name, text)
    snippet = pieces(text, passage.start, passage.end, passage.matches)
    snippet[0] = "… " * bool(text[: passage.start].strip()) + snippet[0]
    snippet[-1] += " …" * (passage.end < len(text.rstrip()))
    found["snippet"] = [_SPACES.sub(" ", piece) for piece in snippet]
    if name == "text" and passage.matches and sources.OUTLINE_FIELD in stored:
        # The place's own link may be a file's on this server, which is no use to a visitor.
        place = sources.locate(stored, passage.matches[0][0])
        anchor = (place.link or "").partition("#")[2]
        found["heading"] = place.heading
        if anchor and found["link"] and "#" not in found["link"]:
            found["link"] += f"#{anchor}"
    return found


def pieces(text: str, start: int, end: int, marks: Iterable[tuple[int, int]]) -> list[str]:
    """Cut a part of a text into pieces that are in turn plain and marked."""
    cuts = [start]
    for mark in marks:
        if cuts[-1] <= mark[0] and mark[1] <= end:
            cuts += mark
    return [text[a:b] for a, b in pairwise([*cuts, end])]


def find(visit: Visit, key: str) -> int:
    """Return the number of the allowed document that has an id."""
    docs: Iterable[int] = []
    if name := visit.site.cards.id_field:
        with suppress(ValueError):  # Not a number, for a numeric key.
            term = query.Term(name, visit.searcher.schema[name].to_bytes(key))
            docs = visit.searcher.docs_for_query(term)
    for docnum in filter(visit.atlas.allows, chain(docs, _with_fingerprint(visit, key))):
        return docnum
    raise MissingError("There is no such document. It may have been changed or removed.")


def _card(visit: Visit, docnum: int, stored: Stored, text: str, snippet: list[str] | None) -> Json:
    cards, node = visit.site.cards, int(visit.atlas.nodes_of([docnum])[0])
    return {
        "id": cards.key(stored) or f"{docnum}~{_fingerprint(visit, docnum)}",
        "node": node,
        "title": cards.title(stored, docnum, text),
        "link": cards.address(stored),
        "snippet": snippet,
        "heading": None,
        "fields": cards.fields(stored),
    }


def _fingerprint(visit: Visit, docnum: int) -> str:
    """Name a document that has no key by what a visitor sees of it, which no merge changes."""
    cards, stored = visit.site.cards, visit.searcher.stored_fields(docnum)
    seen = cards.own_title(stored), cards.address(stored), visit.text(stored), cards.fields(stored)
    return digest(seen if any(seen) else (visit.version["index"], docnum))


def _with_fingerprint(visit: Visit, key: str) -> Iterable[int]:
    if not (match := _KEYLESS.fullmatch(key)):
        return
    docnum, fingerprint = int(match[1]), match[2]
    if visit.atlas.allows(docnum) and _fingerprint(visit, docnum) == fingerprint:
        yield docnum  # It is still where it was.
        return

    def everywhere() -> dict[str, int]:
        return {_fingerprint(visit, doc): doc for doc in visit.atlas.docnums.tolist()}

    if fingerprint in (known := visit.memory.recall("fingerprints", everywhere)):
        yield known[fingerprint]
