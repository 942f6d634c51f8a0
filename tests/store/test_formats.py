"""A model in any released format opens whole. The fixtures stand for users' files."""

import json
import shutil
from pathlib import Path

import pytest

import hypergeo_whoosh as hg
from hypergeo_whoosh.core.settings import Ranking
from tests.live.common import answers, files, matching, nodes

pytestmark = pytest.mark.filterwarnings("error::hypergeo_whoosh.HypergeoWarning")


CHANGED = {"format1": {}, "format2": {"lexical_share": 0.5}}


@pytest.fixture(params=CHANGED)
def folder(request, tmp_path):
    fixture = Path(__file__).parent / request.param
    return shutil.copytree(fixture, tmp_path / request.param, copy_function=shutil.copy)


def test_it_has_the_nodes_relatives_pins_and_blocks_that_it_had(folder):
    geo, facts = hg.attach(folder, strict=True), json.loads((folder / "facts.json").read_text())
    with geo.searcher() as s:
        assert nodes(s) == facts["nodes"]
        assert sorted(word for word, _ in s.related("hotel")) == facts["related"]
    assert "tram" in facts["related"] and "pillow" not in facts["related"]
    assert sorted(matching(geo, "hotel OR beaches")) == facts["matches"]


def test_it_needs_no_training_and_gets_todays_ranking(folder):
    geo = hg.attach(folder, strict=True)
    status = geo.status()
    assert (status.trained, status.documents, status.stale) == (True, 58, False)
    assert status.settings == CHANGED[folder.name]
    with geo.searcher() as s:
        assert s.snapshot.model.ranking == Ranking(**status.settings)


def test_update_makes_any_outdated_cache_anew_and_leaves_the_model_as_it_is(folder):
    [model] = files(folder, "*.model")
    before = model.read_bytes(), answers(hg.attach(folder, strict=True))
    waiting = hg.attach(folder).status().unplaced
    assert waiting == 58 or folder.name != "format1"
    assert (hg.attach(folder).update(), hg.attach(folder).status().unplaced) == (waiting, 0)
    assert (model.read_bytes(), answers(hg.attach(folder, strict=True))) == before
