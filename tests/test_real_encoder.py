"""The recommended model itself. It takes a minute, so it runs only where the extra is installed."""

import json
from importlib.util import find_spec

import pytest
from whoosh import analysis, fields

import hypergeo_whoosh as hg
from benchmarks import shop
from hypergeo_whoosh.errors import HypergeoError
from tests import indexes

pytestmark = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="needs the extra")


def test_a_small_shop_finds_its_products_by_everyday_synonyms(tmp_path):
    prose = fields.TEXT(analysis.StemmingAnalyzer(), stored=True)
    schema = fields.Schema(id=fields.STORED, title=prose, text=prose)
    sale = {"id": "sale", "title": "Sale", "text": "Cheap red goods from London, on Monday."}
    ix = indexes.build(schema, [*shop.products(), sale], folder=tmp_path)
    hg.attach(ix, encoder="sentence-transformers/all-MiniLM-L6-v2").train()
    with hg.attach(ix).searcher() as s:
        found = {word: [hit["id"] for hit in s.search_text(word)][:3] for word in shop.SYNONYMS}
        assert sum(shop.SYNONYMS[word] in found[word] for word in found) >= 16, found
        assert s.search_text("inexpensive")[0]["id"] == "sale"
        for word in "expensive", "costly", "blue", "paris", "tuesday":
            assert "sale" not in [hit["id"] for hit in s.search_text(word)], word


def test_no_code_from_a_models_folder_is_run(tmp_path):
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    module = {"idx": 0, "name": "0", "path": "", "type": "custom.Model"}
    (tmp_path / "modules.json").write_text(json.dumps([module]))
    with pytest.raises(HypergeoError, match="Cannot load the encoder"):
        hg.attach(indexes.build(fields.TEXT(), ["sofa"]), encoder=tmp_path)
    assert not (tmp_path / "ran").exists()
