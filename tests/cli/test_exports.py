import pytest
from whoosh import index

from hypergeo_whoosh.exports import export_synonyms


def test_export_index_writes_once(run, example_dir, pages, tmp_path):
    assert run("export-index", example_dir, tmp_path / "out", "--json").json["documents"] == len(
        pages
    )
    assert "dm_node" in index.open_dir(str(tmp_path / "out")).schema
    assert "exists" in run("export-index", example_dir, tmp_path / "out").error


def test_export_synonyms_prints_the_file_or_the_weights(run, example_dir, geo):
    assert run("export-synonyms", example_dir).out == export_synonyms(geo)
    assert "|0." in export_synonyms(geo)
    assert "|" not in run("export-synonyms", example_dir, "--no-weights").out
    words = run("export-synonyms", example_dir, "--min-weight", 0.4, "--json").json
    assert min(weight for relatives in words.values() for weight in relatives.values()) >= 0.4


@pytest.mark.parametrize("weight", ["50", "-1", "nan", "high"])
def test_a_weight_must_be_from_0_to_1(run, example_dir, weight):
    assert "from 0 to 1" in run("export-synonyms", example_dir, f"--min-weight={weight}").error
