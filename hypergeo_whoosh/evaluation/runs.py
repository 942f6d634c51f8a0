"""Runs the judged queries through stock Whoosh, the parser plugin and free-text search."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from unicodedata import normalize

from whoosh import fields, qparser

from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning, ModelError, require
lazy from hypergeo_whoosh import Hypergeo
lazy from hypergeo_whoosh.evaluation.judgements import StrPath, read_qrels, read_queries
lazy from hypergeo_whoosh.evaluation.measures import Evaluation, Qrels, score

DEPTH = 1000  # How far down a ranking MAP looks, as at TREC.


def evaluate(
    geo: Hypergeo,
    queries: Mapping[str, str] | StrPath,
    qrels: Qrels | StrPath,
    *,
    id_field: str | None = None,
    cutoff: int = 10,
    strength: float = 1.0,
) -> Evaluation:
    """Compare stock Whoosh, the parser plugin and `search_text` on judged queries.

        print(evaluate(geo, "queries.tsv", "qrels.txt"))
        evaluate(geo, {"q1": "cheap hotel"}, {"q1": {"doc7": 1}}).mean("text", "nDCG@10")

    `id_field` holds the judgements' document ids; by default it is the schema's unique field.
    """
    require("pytrec_eval", "eval")
    if not 1 <= cutoff <= DEPTH:
        raise HypergeoError(f"The cutoff must be from 1 to {DEPTH}, not {cutoff}.")
    texts, judged, notes = _pair(
        queries if isinstance(queries, Mapping) else read_queries(queries),
        qrels if isinstance(qrels, Mapping) else read_qrels(qrels),
    )
    with warnings.catch_warnings(action="ignore", category=HypergeoWarning):
        ours = geo.searcher()  # A missing model is an error here, and needs no warning as well.
    with ours, geo.ix.searcher() as stock:
        if not ours.trained:
            raise ModelError("There is no usable model to evaluate. Run 'hypergeo train' first.")
        if stock.reader().generation() != ours.reader().generation():
            raise HypergeoError("The index changed as the evaluation began. Run it again.")
        id_field = _id_field(stock.schema, id_field)
        wanted = {document for grades in judged.values() for document in grades}
        ids = _document_ids(stock, id_field, wanted)
        if not ids:
            raise HypergeoError(
                f"No judged document, such as {min(wanted)!r}, is in the field {id_field!r}. "
                "Name the field that holds those ids with --id-field."
            )
        if missing := wanted.difference(ids.values()):
            notes.append(_note("Judged documents not in the index, so never found", missing))

        plain, expanding = (any_word_parser(ours.fields, stock.schema) for _ in range(2))
        expanding.add_plugin(geo.plugin(strength=strength))
        systems = {
            # With a limit, Whoosh skips blocks of postings and can miss one of the best.
            "stock": lambda text: stock.search(plain.parse(text), limit=None),
            "plugin": lambda text: ours.search(expanding.parse(text), limit=DEPTH),
            "text": lambda text: ours.search_text(text, limit=DEPTH, strength=strength),
        }
        scores = {}
        for system, search in systems.items():
            # A document without a judgement needs no id, so its number stands in.
            rankings = {
                query: [ids.get(docnum, docnum) for _, docnum in search(text).top_n[:DEPTH]]
                for query, text in texts.items()
            }
            scores[system] = score(rankings, judged, cutoff)
    return Evaluation(scores, tuple(notes))


def any_word_parser(fieldnames: Sequence[str], schema: fields.Schema) -> qparser.QueryParser:
    """Return stock Whoosh's parser for any of a text's words, in any of some fields.

    It knows no syntax, so "NOT" and "why?" are only words.
    """
    plugins = [qparser.MultifieldPlugin(fieldnames)]
    return qparser.QueryParser(None, schema, plugins, group=qparser.OrGroup)


def _pair(queries: Mapping[str, str], qrels: Qrels) -> tuple[dict[str, str], Qrels, list[str]]:
    """Keep the queries that have both a text and judgements, and say which do not."""
    texts = {_id(query): text for query, text in queries.items()}
    judged = {
        _id(q): {_id(d): g for d, g in grades.items()} for q, grades in qrels.items() if grades
    }
    both = [query for query in texts if query in judged]
    if not both:
        raise HypergeoError(
            f"No query has judgements. The queries' ids ({_some(texts)}) must be the same as "
            f"those in the qrels ({_some(judged)})."
        )
    left_out = {
        "Queries left out for want of judgements": texts.keys() - judged.keys(),
        "Judged queries left out for want of a text": judged.keys() - texts.keys(),
    }
    notes = [_note(what, ids) for what, ids in left_out.items() if ids]
    return {query: texts[query] for query in both}, {query: judged[query] for query in both}, notes


def _id(value: object) -> str:
    return normalize("NFC", str(value))  # macOS spells accents in file names the other way.


def _note(what: str, ids: Collection[str]) -> str:
    return f"{what}: {len(ids):,} ({_some(ids)})"


def _some(ids: Collection[str]) -> str:
    return ", ".join([*(repr(id_[:40]) for id_ in sorted(ids)[:3]), *["..."][: len(ids) > 3]])


def _id_field(schema: Any, name: str | None) -> str:
    unique = [name for name, field in schema.items() if field.unique]
    name = name or (unique[0] if len(unique) == 1 else "id")
    if name not in schema:
        raise HypergeoError(
            f"The index has no field {name!r}. Name the field that holds the documents' ids "
            f"with --id-field: one of {', '.join(schema.names())}."
        )
    return name


def _document_ids(searcher: Any, name: str, wanted: set[str]) -> dict[int, str]:
    """Return the id of each live document whose id is wanted."""
    reader, field = searcher.reader(), searcher.schema[name]
    if field.stored:
        ids = ((n, _id(stored[name])) for n, stored in reader.iter_docs() if name in stored)
        return {docnum: id_ for docnum, id_ in ids if id_ in wanted}
    terms = ((term, _id(field.from_bytes(term))) for term in field.sortable_terms(reader, name))
    return {
        docnum: id_
        for term, id_ in terms
        if id_ in wanted
        for docnum in reader.postings(name, term).all_ids()
    }
