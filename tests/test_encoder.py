"""A pretrained encoder teaches the model, and searching then needs only numpy."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from whoosh import analysis, fields, index, query

import hypergeo_whoosh as hg
from benchmarks import shop
from hypergeo_whoosh.errors import HypergeoError
from tests import indexes
from tests.encoders import Encoder

NOTES = "cheap encrypt monday 2004 london", "expensive decrypt tuesday 2005 paris"


def build(folder, **options):
    prose = fields.TEXT(analysis.StemmingAnalyzer(), **{"stored": True} | options)
    schema = fields.Schema(id=fields.ID(stored=True, unique=True), title=prose, text=prose)
    notes = [{"id": f"note{n}", "title": "Note", "text": text} for n, text in enumerate(NOTES)]
    return indexes.build(schema, [*shop.products(), *notes], folder=folder)


def add(ix, **options):
    writer = ix.writer()
    writer.add_document(id="new", title="Corner settee", text="A settee for the living room.")
    writer.commit(**{"merge": False} | options)


def ids(geo, text, **options):
    with geo.searcher() as s:
        return [hit["id"] for hit in s.search_text(text, **options)]


def scores(geo, text="classic sofa living room"):
    with geo.searcher() as s:
        return {hit["id"]: hit.score for hit in s.search_text(text, limit=None)}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    hg.attach(build(folder), encoder=Encoder()).train()
    return folder


@pytest.fixture
def ix(taught, tmp_path):
    """A copy of the taught index, to change."""
    return index.open_dir(str(taught.copy(tmp_path / "ix", preserve_metadata=True)))


def test_a_word_that_no_document_has_finds_its_synonym_without_the_encoder(taught):
    geo = hg.attach(taught, strict=True)
    assert ids(geo, "couches") == ["sofa"]
    with geo.searcher() as s:
        assert [word for word, _ in s.related("couch")] == ["sofa"]
        results = s.search(indexes.parse(geo, "fridge AND kitchen", "text"))
        assert [hit["id"] for hit in results] == ["refrigerator"]
        assert ">refrigerator<" in results[0].highlights("text")


def test_a_search_imports_neither_torch_nor_scipy_sparse(taught):
    code = (
        f"import sys, hypergeo_whoosh as hg; s = hg.attach({str(taught)!r}).searcher();"
        "print(s.search_text('a classic couch')[0]['id'],"
        "{'torch', 'sentence_transformers', 'scipy.sparse'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["sofa", "set()"]


@pytest.mark.parametrize("options", [{"stored": False}, {"stored": False, "phrase": False}])
def test_texts_are_rebuilt_from_an_index_that_stores_none(tmp_path, options):
    geo = hg.attach(build(tmp_path, **options), encoder=(encoder := Encoder()))
    geo.train()
    assert ids(geo, "bike") == ["bicycle"]
    text = max((text for text in encoder.texts if "bicycle" in text.split()), key=len)
    assert text.split().index("bicycle") < 2
    assert "road" in text.split()


@pytest.mark.parametrize("word", " ".join(NOTES).split())
def test_opposites_numbers_and_names_are_not_synonyms(taught, word):
    assert len(ids(hg.attach(taught), word)) == 1


def test_an_absent_word_does_not_find_its_opposite(taught):
    hidden = query.Term("id", "note0")
    for word in NOTES[0].split():
        assert "note1" not in ids(hg.attach(taught), word, mask=hidden)


def test_a_hidden_word_answers_as_one_that_no_document_has(ix):
    add(ix)
    geo = hg.attach(ix, encoder=Encoder())
    geo.train()
    assert ids(geo, "settee") == ["new", "sofa"]
    assert ids(geo, "settee", mask=query.Term("id", "new")) == ["sofa"]
    with geo.searcher() as s:
        assert [word for word, _ in s.related("couch", mask=query.Term("id", "new"))] == ["sofa"]


def test_a_taught_synonym_can_be_blocked(ix):
    (geo := hg.attach(ix)).block("couch", "sofa")
    assert "sofa" not in ids(geo, "couch")


def test_a_process_with_the_encoder_reads_queries_and_finds_the_same_documents(taught):
    full, light = hg.attach(taught, encoder=(encoder := Encoder())), hg.attach(taught)
    assert scores(full).keys() == scores(light).keys()
    assert scores(full) != scores(light)
    assert encoder.texts[-1] == "classic sofa living room"
    with full.searcher() as s:
        s.search(indexes.parse(full, "(lamp OR vase) NOT clock", "text"))
    assert encoder.texts[-1] == "lamp vase"


def test_a_new_document_is_found_at_once_and_waits_for_the_encoder(ix):
    add(ix)
    light, full = hg.attach(ix), hg.attach(ix, encoder=(encoder := Encoder()))
    assert ids(light, "corner") == ids(full, "corner") == ["new"]
    before = scores(light)
    assert scores(hg.attach(ix)) == before
    light.update()
    assert scores(light) == before
    assert (light.status().encoder, light.status().unencoded) == ("toy-0", 1)
    assert "with the encoder" in str(light.status())

    encoder.texts.clear()
    assert full.update() == 1
    assert encoder.texts == ["Corner settee", "Corner settee A settee for the living room."]
    assert light.status().unencoded == full.update() == 0
    assert scores(light) != before


@pytest.mark.parametrize("encoder", [None, Encoder()])
def test_vectors_outlive_a_merge(ix, encoder):
    add(ix, optimize=True, merge=True)
    geo = hg.attach(ix, encoder=encoder)
    assert geo.status().unencoded == 1
    geo.update()
    assert geo.status().unencoded == (encoder is None)
    assert not encoder or len(encoder.texts) == 3  # The probe, the title and the opening.


def test_retraining_encodes_nothing_twice_and_gives_the_same_model(ix):
    geo = hg.attach(ix, encoder=(encoder := Encoder()))
    before = scores(geo)
    encoder.texts.clear()
    geo.train()
    assert encoder.texts == []
    assert scores(geo) == before


def test_retraining_without_the_encoder_keeps_what_it_taught_unless_told_not_to(ix):
    add(ix)
    (geo := hg.attach(ix)).train()
    assert (ids(geo, "bike"), geo.status().unencoded) == (["bicycle"], 1)
    hg.attach(ix, encoder=False).train()
    assert geo.status().encoder is None
    assert "bicycle" not in ids(geo, "bike")


def test_another_encoder_is_refused_until_it_has_taught_a_model(ix):
    geo = hg.attach(ix, encoder=Encoder(seed=1))
    for use in geo.searcher, geo.update:
        with pytest.raises(HypergeoError, match=r"toy-0.*toy-1"):
            use()
    assert geo.status().stale
    geo.train()
    assert (ids(geo, "couch"), geo.status().encoder) == (["sofa"], "toy-1")


def test_an_encoder_waits_for_training_on_a_model_that_had_none(tmp_path):
    hg.attach(ix := build(tmp_path)).train()
    geo = hg.attach(ix, encoder=Encoder())
    assert (ids(geo, "sofa"), geo.update(), geo.status().stale) == (["sofa"], 0, True)


def test_similar_documents_and_texts_are_placed_by_their_meaning_too(ix):
    add(ix)
    (geo := hg.attach(ix, encoder=Encoder())).train()
    with geo.searcher() as s:
        assert s.more_like(s.document_number(id="new"), top=1)[0]["id"] == "sofa"
        assert s.atlas().locate("a sofa for the living room") is not None


@pytest.mark.parametrize("texts", [["sofa"], ["sofa", "", "the"], ["the"], ["sofa"] * 30])
def test_the_smallest_indexes_can_be_taught(texts):
    geo = hg.attach(indexes.build(fields.TEXT(analysis.SimpleAnalyzer()), texts), encoder=Encoder())
    geo.train()
    with geo.searcher() as s:
        assert len(s.search_text("couch")) == texts.count("sofa")
        assert np.isfinite([hit.score for hit in s.search_text("the sofa")]).all()


@pytest.mark.parametrize("preset", ["hypergeo", "mehrad"])
def test_the_papers_presets_can_be_taught(ix, preset):
    (geo := hg.attach(ix, encoder=Encoder())).train(preset, epochs=2, word_map_side=6)
    with geo.searcher() as s:
        assert len(s.more_like(0))
        assert len(s.search_text("sofa"))
    assert (geo.status().preset, geo.status().encoder) == (preset, "toy-0")


def test_long_runs_show_progress(ix, capsys):
    add(ix)
    hg.attach(ix, encoder=Encoder()).update(progress=True)
    assert "encoding texts: 0 of 2 done" in capsys.readouterr().err


def test_a_query_can_be_pickled(taught):
    q = indexes.parse(geo := hg.attach(taught, encoder=Encoder()), "couch", "text")
    with geo.searcher() as s:
        assert s.search(pickle.loads(pickle.dumps(q)))[0]["id"] == "sofa"


@pytest.mark.parametrize("result", [None, [], [1.0], [[]], [[np.nan]], [["one"]]])
def test_an_encoder_that_returns_no_vectors_is_refused_and_the_model_stays(ix, result):
    broken = Encoder()
    broken.encode = lambda _: result
    with pytest.raises(HypergeoError, match="The encoder toy-0"):
        hg.attach(ix, encoder=broken).train()
    assert ids(hg.attach(ix), "couch") == ["sofa"]


@pytest.mark.parametrize("encoder", [3, True, b"name", " "])
def test_what_is_no_encoder_is_refused(taught, encoder):
    with pytest.raises(HypergeoError, match="encoder"):
        hg.attach(taught, encoder=encoder)
