"""We attach to indexes as they are, whoever built them and however small."""

import random
import warnings

import numpy as np
import pytest
from whoosh import analysis, fields, formats, index, qparser, query
from whoosh.support.charset import accent_map

import hypergeo_whoosh as hg
from tests import corpora
from tests.indexes import as_typed, build, docnums, parse, topical, trained

TEXTS, TOPICS = topical()
WORDS = analysis.RegexTokenizer()


class Backwards(analysis.Filter):
    def __call__(self, tokens):
        for token in tokens:
            token.text = token.text[::-1]
            yield token


FIELDS = {
    "unstored": lambda: fields.TEXT(),
    "stored": lambda: fields.TEXT(stored=True),
    "stemmed": lambda: fields.TEXT(analysis.StemmingAnalyzer()),
    "spelling": lambda: fields.TEXT(analysis.StemmingAnalyzer(), spelling=True),
    "ours": lambda: fields.TEXT(hg.HypergeoAnalyzer(), stored=True),
    "language": lambda: fields.TEXT(lang="en"),
    "no positions": lambda: fields.TEXT(phrase=False),
    "characters": lambda: fields.TEXT(chars=True, stored=True),
    "vectors": lambda: fields.TEXT(vector=True),
    "sortable": lambda: fields.TEXT(sortable=True),
    "boosted": lambda: fields.TEXT(field_boost=7.5),
    "fancy": lambda: fields.TEXT(analysis.FancyAnalyzer()),
    "case kept": lambda: fields.TEXT(WORDS),
    "accents folded": lambda: fields.TEXT(WORDS | analysis.CharsetFilter(accent_map)),
    "own filter": lambda: fields.TEXT(WORDS | Backwards(), stored=True),
    "own filter, unstored": lambda: fields.TEXT(WORDS | Backwards()),
    "own format": lambda: fields.FieldType(formats.PositionBoosts(), WORDS, scorable=True),
    "no lengths": lambda: fields.FieldType(formats.Frequency(), WORDS),
    "no frequencies": lambda: fields.FieldType(formats.Existence(), WORDS),
}


def assert_works(geo, fieldname="body", topics=TOPICS, deleted=frozenset()):
    """Expansion adds documents on the word's topic, and similar documents share theirs."""
    stock = as_typed(geo, "hostel", fieldname)
    with geo.searcher() as s, geo.ix.searcher() as plain:
        q = parse(geo, "hostel", fieldname)
        results = s.search(q, limit=20, terms=True)
        assert results.docs() > stock
        assert not results.docs() & deleted
        assert docnums(plain.search(q, limit=20)) == docnums(results)
        assert sum(topics[doc] == "stay" for doc in docnums(results)) >= 16
        assert all(hit.matched_terms() and s.explain(q, hit.docnum) for hit in results)
        assert topics[s.search_text("any hostel")[0].docnum] == "stay"
        seed = results[0].docnum
        assert sum(topics[doc] == "stay" for doc in docnums(s.more_like(seed))) >= 8
        assert sum(map(len, s.search(q, groupedby="dm_node").groups().values())) == len(results)
        return [word for word, _ in s.related("hostel")]


@pytest.mark.parametrize("kind", FIELDS)
def test_any_text_field_is_learnt_from_its_postings(kind):
    geo = trained(FIELDS[kind](), TEXTS, segments=2)
    assert geo.fields == ("body",)
    related = assert_works(geo)
    assert related
    if kind != "own filter, unstored":  # Nothing there tells how its terms were written.
        assert all(as_typed(geo, word) for word in related)


def test_boosted_documents_are_learnt_and_keep_their_lead():
    docs = [{"body": text, "_boost": 0.5 + number % 3} for number, text in enumerate(TEXTS)]
    docs += [{"body": "hostel town", "_boost": boost} for boost in (1.0, 0.0, 4.0)]
    geo = trained(fields.TEXT(), docs)
    assert_works(geo, topics=TOPICS + ["stay"] * 3)
    with geo.searcher() as s:
        assert docnums(s.search(parse(geo, "hostel"), filter={150, 151, 152})) == [152, 150, 151]


def test_the_prose_fields_are_chosen():
    schema = fields.Schema(
        body=fields.TEXT(analysis.StemmingAnalyzer(), spelling=True),
        title=fields.TEXT(),
        id=fields.ID(),
        ids=fields.IDLIST(),
        tags=fields.KEYWORD(),
        grams=fields.NGRAM(),
        starts=fields.NGRAMWORDS(),
        suggest=fields.TEXT(analysis.NgramWordAnalyzer(2, 4)),
        path=fields.TEXT(analysis.PathTokenizer()),
        year=fields.NUMERIC(),
        day=fields.DATETIME(),
        open=fields.BOOLEAN(),
        note=fields.STORED(),
    )
    geo = trained(schema, TEXTS)
    assert geo.fields == ("body", "title")
    assert_works(geo)


def test_a_field_that_is_not_prose_can_be_named():
    geo = hg.attach(build(fields.KEYWORD(), TEXTS), fields="body")
    geo.train()
    assert_works(geo)


@pytest.mark.parametrize("name", ["bodyy", "year", "note"])
def test_naming_a_field_without_text_lists_those_with_it(name):
    schema = fields.Schema(body=fields.TEXT(), year=fields.NUMERIC(), note=fields.STORED())
    with pytest.raises(hg.HypergeoError, match=f"{name}.*body"):
        hg.attach(build(schema, TEXTS[:3]), fields=[name])


def test_dynamic_fields_are_found_although_some_segments_lack_them():
    schema = fields.Schema()
    schema.add("*_text", fields.TEXT(stored=True), glob=True)
    docs = [{"main_text": text} for text in TEXTS] + [{"extra_text": "hostel lobby"}] * 2
    geo = trained(schema, docs, segments=3)
    assert geo.fields == ("extra_text", "main_text")
    assert_works(geo, "main_text", TOPICS + ["stay"] * 2)
    with geo.searcher() as s:
        assert s.search(parse(geo, "hostel", "extra_text")).docs() == {150, 151}
        assert not s.search(parse(geo, "hostel", "unused_text"))


def test_stemmed_and_unstemmed_fields_share_a_model():
    schema = fields.Schema(title=fields.TEXT(), body=fields.TEXT(analysis.StemmingAnalyzer()))
    geo = trained(schema, [{"title": text, "body": text} for text in TEXTS])
    assert_works(geo, "title")
    related = assert_works(geo, "body")
    assert all(as_typed(geo, word) for word in related)
    with geo.searcher() as s:
        for word in corpora.WORDS:
            assert not {word, word + "s"} & dict(s.related(word)).keys()


def test_deleted_documents_are_never_found():
    ix, docs = corpora.build(random.Random(0), 200, segments=4, deleted=30)
    geo = hg.attach(ix, fields=["body"])
    assert geo.train().documents == 170
    deleted = set(range(200)) - set(ix.reader().all_doc_ids())
    assert_works(geo, topics=[doc["topic"] for doc in docs], deleted=deleted)


@pytest.mark.parametrize("compound", [True, False])
def test_the_index_files_stay_byte_identical_and_unlocked(tmp_path, compound):
    ix = build(fields.TEXT(stored=True), TEXTS, 2, tmp_path, compound=compound)
    before = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in tmp_path.iterdir()}
    writer = ix.writer()  # The application holds the lock throughout.
    during = set(tmp_path.iterdir())
    geo = hg.attach(tmp_path)
    assert set(tmp_path.iterdir()) == during
    geo.train()
    geo.pin("hostel", "inn")
    geo.update()
    assert_works(geo)
    assert {file.name[:14] for file in {*tmp_path.iterdir()} - during} == {"hypergeo-MAIN."}
    writer.cancel()
    before = {file: state for file, state in before.items() if "LOCK" not in file.name}
    assert {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in before} == before
    assert "dm_node" not in ix.schema
    assert "dm_node" not in geo.ix.schema


def test_named_indexes_in_one_directory_have_their_own_models(tmp_path):
    build(fields.TEXT(), TEXTS, folder=tmp_path, indexname="guides")
    build(fields.TEXT(), ["tram metro"] * 3, folder=tmp_path, indexname="notes")
    hg.attach(tmp_path, indexname="guides").train()
    assert not hg.attach(tmp_path, indexname="notes").status().trained
    hg.attach(tmp_path, indexname="notes").train()
    assert_works(hg.attach(index.open_dir(str(tmp_path), "guides"), strict=True))
    with pytest.raises(hg.HypergeoError, match="indexname"):
        hg.attach(tmp_path)


def test_the_model_can_lie_elsewhere(tmp_path):
    (tmp_path / "index").mkdir()
    build(fields.TEXT(), TEXTS, folder=tmp_path / "index")
    before = set((tmp_path / "index").iterdir())
    hg.attach(tmp_path / "index", model_dir=tmp_path / "new" / "model").train()
    assert_works(hg.attach(tmp_path / "index", model_dir=tmp_path / "new" / "model"))
    assert set((tmp_path / "index").iterdir()) == before


def test_real_fields_with_the_names_of_ours_are_left_alone():
    schema = fields.Schema(body=fields.TEXT(), wcm=fields.ID())
    geo = trained(schema, [{"body": text, "wcm": "mine"} for text in TEXTS])
    assert_works(geo)
    with geo.searcher() as s:
        assert len(s.search(parse(geo, "wcm:mine"))) == 150
        assert s.search(query.Every(), groupedby="wcm").groups().keys() == {"mine"}


@pytest.mark.parametrize(
    "letters",
    [
        "абвгдежзиклмнопрстуфхцчшщы",
        "αβγδεζηθικλμνξοπρστυφχψωάέ",
        "山川田本日月火水木金土人口目耳手足力上下左右中大小年",
    ],
)
def test_other_scripts_are_learnt_alike(letters):
    written = str.maketrans("abcdefghijklmnopqrstuvwxyz", letters)
    geo = trained(fields.TEXT(stored=True), [text.translate(written) for text in TEXTS])
    word = "hostel".translate(written)
    with geo.searcher() as s:
        results = s.search(parse(geo, word), limit=None)
        assert results.docs() > as_typed(geo, word)
        assert "<b" in results[-1].highlights("body")
        assert s.related(word)[0][0] in " ".join(corpora.TOPICS["stay"]).translate(written)


@pytest.mark.parametrize("analyzer", [analysis.SimpleAnalyzer(), analysis.StemmingAnalyzer()])
def test_the_stop_words_of_another_language_are_no_relatives(analyzer):
    # Here each topic has its own stop words, so only knowing the language can tell.
    stop = dict(zip(corpora.TOPICS, ["und eine", "der", "die", "das", "mit"], strict=True))
    texts = [
        f"{stop[topic]} {text} {stop[topic]} " for text, topic in zip(TEXTS, TOPICS, strict=True)
    ]
    with trained(fields.TEXT(analyzer, stored=True), texts).searcher() as s:
        assert s.related("hostel")
        assert not {"und", "eine"} & dict(s.related("hostel")).keys()


@pytest.mark.parametrize(
    "texts",
    [[], [""] * 3, ["the of and"] * 3, ["hotel"], TEXTS[:5], ["hotel"] * 40],
    ids=["empty", "blank", "stop words", "one word", "five", "identical"],
)
def test_a_tiny_index_trains_and_says_why_nothing_expands(texts):
    geo = hg.attach(build(fields.TEXT(stored=True), texts))
    assert "nothing to expand" in str(geo.train())
    with warnings.catch_warnings(action="ignore"), geo.searcher() as s:
        options = {"groupedby": ["dm_node", "wcm"], "collapse": "dm_node", "sortedby": "wcm"}
        for word in "hostel", "unheard":
            assert s.search(parse(geo, word), typos=False).docs() == as_typed(geo, word)
            assert len(s.search(parse(geo, word), terms=True, **options)) <= len(texts)
        assert s.search_text("hotel").docs() >= as_typed(geo, "hotel")
        assert s.related("hotel") == []
        assert not s.more_like(text="unheard")
        assert not texts or 0 not in s.more_like(0).docs()


def test_identical_documents_are_each_others_most_similar():
    with trained(fields.TEXT(), ["hotel by the beach"] * 40).searcher() as s:
        results = s.more_like(2, top=None)
        assert results.docs() == set(range(40)) - {2}
        assert results[0].score == pytest.approx(results[-1].score, rel=1e-4)


def test_an_untrained_index_gives_stock_search_similar_documents_and_one_warning():
    geo = hg.attach(build(fields.TEXT(), TEXTS, 2))
    with pytest.warns(hg.HypergeoWarning, match="train") as caught:
        for _ in range(2):
            with geo.searcher() as s, geo.ix.searcher() as plain:
                q = parse(geo, "hostel OR tram")
                stock = plain.search(qparser.QueryParser("body", s.schema).parse("hostel OR tram"))
                assert docnums(s.search(q)) == docnums(plain.search(q)) == docnums(stock)
                assert s.search_text("hostel").docs() == as_typed(geo, "hostel")
                assert sum(TOPICS[doc] == TOPICS[7] for doc in docnums(s.more_like(7))) >= 8
                assert s.related("hostel") == []
                assert {m.found for m in s.explain(q, stock[0].docnum)} <= {"hostel", "tram"}
                assert s.search(q, groupedby="dm_node").groups().keys() == {None}
    assert len([each for each in caught if each.category is hg.HypergeoWarning]) == 1


def learnt(seed):
    geo = hg.attach(build(fields.TEXT(), TEXTS))
    geo.train(seed=seed)
    with geo.searcher() as s:
        atlas = s.atlas()
        return atlas.word_map.codebook, atlas.document_map.codebook, atlas.nodes, [*s.synonyms()]


def test_training_is_reproducible_from_its_seed_alone():
    first = learnt(3)
    np.testing.assert_equal(learnt(3), first)
    assert not np.array_equal(learnt(4)[0], first[0])


def test_training_leaves_the_global_random_state_alone():
    geo = hg.attach(build(fields.TEXT(), TEXTS))
    state = random.getstate()
    geo.train()
    assert random.getstate() == state


def test_the_maps_grow_with_the_index():
    small, large = (hg.attach(build(fields.TEXT(), topical(n)[0])).train() for n in (30, 600))
    assert small.document_map < large.document_map


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_is_shown_on_a_terminal_only(capsys, monkeypatch, terminal):
    monkeypatch.setattr("sys.stderr.isatty", lambda: terminal)
    hg.attach(build(fields.TEXT(), TEXTS[:30])).train()
    out, err = capsys.readouterr()
    assert not out
    assert ("map" in err) == terminal


@pytest.mark.parametrize("count", [4, 60])
def test_fields_that_programs_fill_are_not_learnt_as_prose(pages, count):
    spaced = analysis.SpaceSeparatedTokenizer()
    schema = fields.Schema(
        **dict.fromkeys(["title", "text", "topic", "kind"], fields.TEXT), acl=fields.TEXT(spaced)
    )
    docs = [
        {name: page[name] for name in ("title", "text", "topic")}
        | {"acl": f"user{number % 7}:read,write All:read", "kind": "text/x-wiki; charset=utf-8"}
        for number, page in enumerate(pages[::7][:count])
    ]
    chosen = set(hg.attach(build(schema, docs)).fields)
    assert chosen - {"kind"} == {"title", "text", "topic"}
    assert ("kind" in chosen) == (count < 10)  # In a few documents, equal values may be chance.
