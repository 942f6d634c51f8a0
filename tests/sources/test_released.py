"""An index that the first release's `hypergeo index` built from released/harbour, with its model.

It stands for users' indexes, so it is never built again. Its source was the folder /tmp/harbour.
"""

import shutil
from pathlib import Path

import pytest
from whoosh import query

import hypergeo_whoosh as hg
from hypergeo_whoosh.sources import Place, column_range, index_sources, locate

RELEASED = Path(__file__).parent / "released"


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(RELEASED / "index", tmp_path / "index")


def found(old, text):
    with hg.attach(old, strict=True).searcher() as s:
        return [hit.fields() for hit in s.search_text(text)]


def test_it_opens_with_its_model_and_searches(old):
    assert found(old, "bicycle")[0]["title"] == "Ferries"
    with hg.attach(old, strict=True).searcher() as s:
        assert s.doc_count() == 39
        assert {"berth", "pontoon"} <= dict(s.related("yacht")).keys()


def test_it_keeps_its_analysis_for_queries_and_for_new_documents(old, save):
    text, terms = "The cafés e-mail MAX_BERTHS in C++ 東京", "cafe e mail max berth c 東 京"
    index_sources(old, save("new.csv", f"id,text\nnew,{text}\n"))
    with hg.attach(old).ix.searcher() as s:
        assert [token.text for token in s.schema["text"].analyzer(text)] == terms.split()
        docnum, reader = s.document_number(id="new"), s.reader()
        held = {t for t in reader.field_terms("text") if docnum in s.postings("text", t).all_ids()}
        assert held == set(terms.split())


def test_its_pages_link_to_their_files(old):
    page = found(old, "bicycle")[0]
    assert locate(page, page["text"].index("Bicycles")) == Place("file:///tmp/harbour/ferries.html")


def test_its_columns_have_ranges(old):
    with hg.attach(old).ix.searcher() as s:
        q = column_range(query.TermRange("price", "950", "1.050,5"), s.reader())
        assert {hit["price"] for hit in s.search(q)} == {"950,50", "1.000,50", "1.050,50"}


def test_it_can_be_indexed_into_again(old):
    report = index_sources(old, RELEASED / "harbour", prune=True)
    assert (report.total, report.skipped) == (39, ())
    hg.attach(old).update()
    assert found(old, "bicycle")[0]["path"] == str(RELEASED.resolve() / "harbour" / "ferries.html")
