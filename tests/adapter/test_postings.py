"""What we decode from Whoosh's blocks, against what its own matchers read there."""

import random

import numpy as np
import pytest
from whoosh import analysis, fields, formats, qparser, query
from whoosh.codec.whoosh3 import W3Codec

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter.internals import postings
from tests.indexes import build

WORDS = (
    ["common"] * 30 + ["often^2.5"] * 5 + ["café", "山川", "x" * 300, *map("w{}".format, range(40))]
)
ANALYZER = analysis.RegexTokenizer(r"\S+") | analysis.DelimitedAttributeFilter()
FORMATS = "Existence Frequency Positions Characters PositionBoosts CharacterBoosts"
WRITERS = {
    "usual": lambda: {},
    "loose files": lambda: {"compound": False},
    "small plain blocks": lambda: {"codec": W3Codec(blocklimit=7, compression=0)},
}


def make_index(form="Positions", folder=None, **options):
    rng = random.Random(0)
    field = fields.FieldType(getattr(formats, form)(field_boost=1.5), ANALYZER, scorable=True)
    docs = [
        {"body": " ".join(rng.choices(WORDS, k=rng.choice([0, 1, 8, 60]))), "after": "zz"}
        for _ in range(300)
    ]
    docs[5] |= {"_boost": 3.0, "body": "common " * 700 + "once"}
    schema = fields.Schema(body=field, after=fields.ID(), unused=fields.TEXT())
    return build(schema, docs, folder=folder, **options)


def decoded(chunks):
    found = {}
    for chunk in chunks:
        places = np.split(chunk.positions, chunk.counts.cumsum()) if len(chunk.counts) else None
        for slot, term in enumerate(chunk.terms):
            found[term] = [
                (chunk.docs[i], chunk.weights[i], places and places[i].tolist())
                for i in range(chunk.starts[slot], chunk.starts[slot + 1])
            ]
    return found


def matched(reader):
    found = {}
    for term in reader.field_terms("body"):
        matcher, found[term] = reader.postings("body", term), []
        while matcher.is_active():
            places = matcher.value_as("positions") if matcher.supports("positions") else None
            found[term].append((matcher.id(), np.float32(matcher.weight()), places))
            matcher.next()
    return found


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("form", FORMATS.split())
def test_documents_weights_positions_and_lengths_equal_whooshs(form, writer, tmp_path, monkeypatch):
    monkeypatch.setattr(postings, "_CHUNK", 200)
    with make_index(form, tmp_path, **WRITERS[writer]()).reader() as reader:
        expected = matched(reader)
        assert decoded(postings.read_field(reader, "body", positions=True)) == expected
        assert postings.read_lexicon(reader, "body") == list(expected)
        lengths = [reader.doc_field_length(doc, "body") or 0 for doc in range(300)]
        assert postings.read_lengths(reader, "body").tolist() == lengths

        terms, within = ["once", "unheard", "common", "山川"], [0, 5, 140, 141, 299]
        some = postings.read_terms(reader, "body", terms, positions=True, within=np.array(within))
        assert decoded([some]) == {
            term: [entry for entry in expected.get(term, []) if entry[0] in within]
            for term in terms
        }
        assert some.frequencies.tolist() == [reader.doc_frequency("body", term) for term in terms]


def test_a_field_that_a_segment_lacks_is_empty():
    with make_index().reader() as reader:
        assert decoded(postings.read_field(reader, "unused", positions=True)) == {}
        assert not postings.read_lengths(reader, "unused").any()


def test_parts_of_a_mapped_file_are_read_in_place_as_if_they_were_copied(tmp_path, monkeypatch):
    monkeypatch.setattr("hypergeo_whoosh.adapter.internals.reader._LARGE", 0)
    schema = fields.Schema(
        body=fields.TEXT(stored=True, vector=True), name=fields.ID(sortable=True)
    )
    docs = [{"body": f"hotel number{n % 7} by the sea", "name": str(n % 11)} for n in range(200)]
    geo = hg.attach(build(schema, docs, folder=tmp_path))
    geo.train()
    with geo.searcher() as ours, geo.ix.searcher() as plain:
        assert matched(ours.reader()) == matched(plain.reader())
        assert list(ours.documents()) == list(plain.documents())
        assert ours.key_terms([3], "body") == plain.key_terms([3], "body")
        fuzzy = query.FuzzyTerm("body", "hotl") & qparser.QueryParser("body", schema).parse("sea")
        assert (
            ours.search(fuzzy, sortedby="name").top_n == plain.search(fuzzy, sortedby="name").top_n
        )
