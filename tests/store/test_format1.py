"""A model in format 1 opens whole. Its files in format1/ stand for users', and never change."""

import json
import shutil
from pathlib import Path

import pytest

import hypergeo_whoosh as hg
from hypergeo_whoosh.core.settings import Ranking
from tests.live.common import answers, files, matching, nodes

pytestmark = pytest.mark.filterwarnings("error::hypergeo_whoosh.HypergeoWarning")


@pytest.fixture
def folder(tmp_path):
    fixture = Path(__file__).parent / "format1"
    return shutil.copytree(fixture, tmp_path / "index", copy_function=shutil.copy)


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
    assert (status.trained, status.documents, status.stale, status.settings) == (
        True,
        58,
        False,
        {},
    )
    with geo.searcher() as s:
        assert s.snapshot.model.ranking == Ranking()


def test_update_makes_its_caches_anew_and_leaves_the_model_as_it_is(folder):
    [model] = files(folder, "*.model")
    before = model.read_bytes(), answers(hg.attach(folder, strict=True))
    assert (hg.attach(folder).update(), hg.attach(folder).status().unplaced) == (58, 0)
    assert (model.read_bytes(), answers(hg.attach(folder, strict=True))) == before
