import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from whoosh import analysis, fields, index, query, sorting

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter.internals import copying
from hypergeo_whoosh.exports import export_index


@pytest.fixture(scope="module")
def source(pages, tmp_path_factory):
    """Three segments, one not compound, with all that `add_reader` loses."""
    schema = fields.Schema(
        id=fields.ID(stored=True, unique=True),
        body=fields.TEXT(analysis.StemmingAnalyzer(), spelling=True, vector=True, chars=True),
        rank=fields.NUMERIC(sortable=True),
        zone=fields.KEYWORD(stored=True),
    )
    schema.add("*_note", fields.STORED, glob=True)
    ix = index.create_in(str(tmp_path_factory.mktemp("source")), schema, "guides")
    for part in range(3):
        writer = ix.writer(compound=part != 1)
        for rank, page in enumerate(pages[part::15]):
            values = {"id": page["id"], "body": page["text"], "zone": page["topic"], "rank": rank}
            writer.add_document(**values, my_note={"rank": rank}, _boost=1.0 + part)
        writer.add_document(id=f"wordless {part}")
        writer.commit(merge=False)
    writer = ix.writer()
    for docnum in (0, 31, 40):
        writer.delete_document(docnum)
    writer.commit(merge=False)
    geo = hg.attach(ix)
    geo.train()
    return geo


@pytest.fixture(scope="module")
def copy(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("copy")
    assert export_index(source, folder) == source.ix.doc_count()
    return index.open_dir(str(folder), "guides")


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def nodes(searcher, name):
    """The ids of the documents on each node."""
    hits = (searcher.search(query.Term(name, n), limit=None) for n in searcher.lexicon(name))
    return {found.q.text: {hit["id"] for hit in found} for found in hits if found.scored_length()}


def test_postings_are_the_sources(source, copy):
    with source.ix.reader() as old, copy.reader() as new:
        kept = [posting for posting in new.iter_postings() if posting[0] not in ("wcm", "dm_node")]
        assert kept == list(old.iter_postings())
        assert list(new.all_terms()) == sorted(new.all_terms())
        assert list(new.lexicon("zone")) == list(old.lexicon("zone"))


def test_stored_values_columns_and_vectors_are_the_sources(source, copy):
    with source.ix.reader() as old, copy.reader() as new:
        assert list(new.iter_docs()) == list(old.iter_docs())
        assert new.stored_fields(1)["my_note"] == {"rank": 1}
        assert list(new.column_reader("rank")) == list(old.column_reader("rank"))
        for docnum in (1, 33, 70):
            vectors = [list(r.vector_as("characters", docnum, "body")) for r in (old, new)]
            assert vectors[0] == vectors[1] != []


def test_scores_and_spelling_are_the_sources(source, copy):
    q = query.Or([query.Term("body", "beach"), query.Term("body", "town")])
    with source.ix.searcher() as old, copy.searcher() as new:
        assert list(new.search(q).items()) == list(old.search(q).items()) != []
        assert list(new.lexicon("spell_body")) == list(old.lexicon("spell_body")) != []
        assert new.suggest("body", "vilages") == old.suggest("body", "vilages") != []


@pytest.mark.parametrize("name", ["wcm", "dm_node"])
def test_plain_whoosh_filters_on_the_same_nodes(source, copy, name):
    with source.searcher() as ours, copy.searcher() as plain:
        assert nodes(plain, name) == nodes(ours, name) != {}


def test_plain_whoosh_facets_on_the_same_nodes(source, copy):
    facets = {
        name: sorting.FieldFacet(name, allow_overlap=name == "wcm") for name in ("dm_node", "wcm")
    }
    with source.searcher() as ours, copy.searcher() as plain:
        expected, found = (s.search(query.Every("body"), groupedby=facets) for s in (ours, plain))
        for name in facets:
            groups = [{k: set(v) for k, v in r.groups(name).items()} for r in (expected, found)]
            assert groups[0] == groups[1]
            assert len(groups[0]) > 3


def test_the_copy_can_be_written_to_and_optimised(copy, tmp_path):
    ix = index.open_dir(str(shutil.copytree(copy.storage.folder, tmp_path / "again")), "guides")
    writer = ix.writer()
    writer.add_document(id="new", body="a late arrival")
    writer.commit(optimize=True)
    with copy.searcher() as before, ix.searcher() as after:
        for name in ("wcm", "dm_node"):
            assert nodes(after, name) == nodes(before, name)


def test_the_copy_opens_without_this_package(copy):
    script = (
        "import sys; sys.modules['hypergeo_whoosh'] = None; from whoosh import index;"
        "assert list(index.open_dir(sys.argv[1], 'guides').reader().lexicon('dm_node'))"
    )
    subprocess.run([sys.executable, "-c", script, copy.storage.folder], check=True)


def test_nothing_is_overwritten_and_the_source_is_untouched(source, tmp_path):
    home = Path(source.ix.storage.folder)
    before = contents(home)
    (tmp_path / "mine").write_text("keep")
    for out in (tmp_path, tmp_path / "mine", home, home / "inside"):
        with pytest.raises(hg.HypergeoError, match=r"exists|inside"):
            export_index(source, out)
    assert contents(tmp_path) == {"mine": b"keep"}
    export_index(source, tmp_path / "new" / "place")
    assert contents(home) == before


def test_a_failed_export_leaves_nothing(source, tmp_path, monkeypatch):
    def full_disk(*args):
        copy_segment(*args)
        raise OSError("No space left on device")

    copy_segment = copying._copy_segment
    monkeypatch.setattr(copying, "_copy_segment", full_disk)
    with pytest.raises(OSError, match="No space"):
        export_index(source, tmp_path / "out")
    assert not any(tmp_path.iterdir())


def test_a_field_of_the_same_name_is_never_replaced(source, copy, tmp_path):
    again = hg.attach(copy, model_dir=source.ix.storage.folder)
    with pytest.raises(hg.HypergeoError, match="already has a field"):
        export_index(again, tmp_path / "out")


@pytest.mark.filterwarnings("ignore::hypergeo_whoosh.HypergeoWarning")
def test_an_untrained_index_is_refused(source, tmp_path):
    with pytest.raises(hg.HypergeoError, match="train"):
        export_index(hg.attach(source.ix, model_dir=tmp_path), tmp_path / "out")


def test_our_analyzer_is_kept_and_new_documents_are_placed(pages, tmp_path):
    schema = fields.Schema(id=fields.ID(stored=True), text=fields.TEXT(hg.HypergeoAnalyzer()))
    ix = index.create_in(str(tmp_path), schema)
    with ix.writer() as writer:
        for page in pages[:40]:
            writer.add_document(id=page["id"], text=page["text"])
    geo = hg.attach(ix)
    geo.train()
    with ix.writer() as writer:
        writer.add_document(id="late", text=pages[41]["text"])
    out = tmp_path.with_name(f"{tmp_path.name}-out")
    with pytest.warns(hg.HypergeoWarning, match="HypergeoAnalyzer"):
        export_index(geo, out)
    with index.open_dir(str(out)).searcher() as plain:
        assert any("late" in ids for ids in nodes(plain, "dm_node").values())
