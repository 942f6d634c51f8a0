"""The page as one file, with all that it shows inside it."""

import json
import os
import warnings
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from hypergeo_whoosh import Hypergeo
from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning
from hypergeo_whoosh.explorer.packing import compressed, pack_words
from hypergeo_whoosh.explorer.page import render_page
from hypergeo_whoosh.explorer.site import Json, Site, Visit, digest
from hypergeo_whoosh.explorer.wordlist import WordList, shared_start

_SIMILAR = 8
_FEWEST = 3  # Documents that must have a word for a file without their text to hold it.


def write_map(
    geo: Hypergeo,
    path: str | os.PathLike[str],
    *,
    filter: Any = None,
    title: str | None = None,
    title_field: str | None = None,
    link: str | None = None,
    shade_by: Iterable[str] | None = None,
    show: Iterable[str] = (),
    text: bool = False,
) -> int:
    """Write a page that works offline, and return how many documents are on it.

    It holds titles, links, which documents have each word that at least three have, and the
    stored fields named in `shade_by` and `show`. With `text`, it holds the documents for reading.
    `link` is a pattern over stored fields, such as "https://example.org/{id}".
    """
    with Site(geo, title, title_field, link, shade_by, show).visit(filter) as visit:
        atlas, fewest = visit.atlas, 1 if text else _FEWEST
        if text and not visit.searcher.schema[atlas.text_field].stored:
            raise HypergeoError(f"The file cannot hold the text: {atlas.text_field} is not stored.")
        # Documents are numbered afresh, node by node, so a number says nothing of those left out.
        docs = np.concatenate([atlas.members(node) for node in range(len(visit.counts))])
        numbers = np.full(visit.searcher.doc_count_all(), -1)
        numbers[docs] = np.arange(len(docs))
        # The filter is asked once, and not again for every word and document.
        allowed = None if len(docs) == visit.searcher.doc_count() else docs

        wordlist = WordList(visit, allowed)
        families = sorted(wordlist.families(fewest), key=lambda entries: entries[0].spellings[0])
        words, arrays = pack_words(families, numbers, atlas)
        spellings = {text for entries in families for each in entries for text in each.spellings}
        mapped = [w for w in atlas.words() if w.documents >= fewest and w.text.lower() in spellings]
        contents = _documents(visit, docs.tolist(), text) | {
            "similar": [_similar(visit, doc, allowed, numbers) for doc in docs.tolist()],
            "shadings": {name: visit.shading(name) for name in visit.site.shade_by},
            "wordMap": visit.word_map_of(mapped),
            "words": words | {"stopWords": wordlist.stop_words(spellings), "fewest": fewest},
        }
        packed = {
            "map": visit.document_map(),
            "contents": compressed(json.dumps(contents, separators=(",", ":")).encode()),
            "arrays": compressed(arrays),
        }
        Path(path).write_bytes(render_page(visit.overview() | packed, live=False))
        return len(docs)


def _documents(visit: Visit, docs: list[int], with_text: bool) -> Json:
    cards, seen, untitled = visit.site.cards, Counter[str](), 0
    ids, titles, links, shown, texts = [], [], [], [], []
    for number, stored in enumerate(map(visit.searcher.stored_fields, docs)):
        text = visit.text(stored) if with_text else ""
        untitled += not (cards.own_title(stored) or text)
        titles.append(cards.title(stored, number, text))
        links.append(cards.address(stored))
        shown += [cards.fields(stored)] if cards.show else []
        texts += [text] if with_text else []
        # An address names a document by a digest, so it leads there in the next export too.
        name = cards.key(stored) or (cards.own_title(stored), links[-1], text)
        key = digest(name if any(name) else (visit.version, number), 4)
        ids.append(f"{key}-{seen[key]}" if seen[key] else key)
        seen[key] += 1
    if untitled > len(docs) / 2:
        _warn_of_titles(visit)
    prefix = shared_start(filter(None, links))
    return {
        "ids": ids,
        "titles": titles,
        "linkPrefix": prefix,
        "links": [link and link[len(prefix) :] for link in links] if any(links) else [],
        "shown": shown,
        "texts": texts,
    }


def _similar(visit: Visit, doc: int, allowed: Any, numbers: np.ndarray) -> list[int]:
    results = visit.searcher.more_like(doc, top=_SIMILAR, filter=allowed)
    return numbers[[other for other, _ in results.items()]].tolist()


def _warn_of_titles(visit: Visit) -> None:
    advice = "Name a stored field with --title-field (title_field=)"
    if visit.searcher.schema[visit.atlas.text_field].stored:
        advice += ", or add --text (text=True) to put the text in the file and show its first words"
    message = f"Most documents have no title, so they are listed by id or number. {advice}."
    warnings.warn(message, HypergeoWarning, stacklevel=4)
