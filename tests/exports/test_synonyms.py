import random
import re
import shutil

import pytest

import hypergeo_whoosh as hg
from hypergeo_whoosh.exports import export_synonyms
from hypergeo_whoosh.exports.synonyms import solr_rules


def read_solr(text):
    """Read rules as Lucene does: skip comments, split at what is not escaped, unescape, trim."""
    rules = {}
    for line in text.splitlines():
        if not line.startswith("#"):
            sides = [[""]]
            for piece in re.findall(r"\\.|=>|.", line):
                if piece == "=>":
                    sides.append([""])
                elif piece == ",":
                    sides[-1].append("")
                else:
                    sides[-1][-1] += piece[-1]
            (word,), words = ([word.strip() for word in side] for side in sides)
            rules[word] = words
    return rules


def test_each_word_maps_to_itself_and_its_relatives(geo):
    rules = read_solr(export_synonyms(geo, weights=False))
    with geo.searcher() as s:
        assert rules["beach"] == ["beach", *(word for word, _ in s.related("beach"))]
        assert rules.keys() == {word for word, relatives in s.synonyms(spellings=True) if relatives}
    assert rules["beaches"][1:] == rules["beach"][1:]


def test_blocks_and_pins_apply(example_dir, tmp_path):
    geo = hg.attach(shutil.copytree(example_dir, tmp_path / "copy"))
    geo.block("beach")
    geo.pin("castle", "ferry")
    geo.pin("old town", "sandy beach", both=True)
    rules = read_solr(export_synonyms(geo, weights=False))
    assert rules["old town"] == ["old town", "sandy beach"]
    assert "beach" not in rules
    assert "ferry" in rules["castle"]


def test_any_word_comes_back_as_it_went_in():
    rng = random.Random(0)
    for _ in range(500):
        words = list({"".join(rng.choices("a,=>#\\é", k=rng.randint(1, 5))): 0 for _ in "123"})
        if len(words) > 1:
            text = "".join(solr_rules([(words[0], [(word, 1.0) for word in words[1:]])], True))
            assert read_solr(text) == {words[0]: words}


def test_a_word_cannot_start_a_new_rule():
    entries = [("a\nb => c", [("d\r", 1.0), ("\x00", 1.0)]), ("\n", [("e", 1.0)])]
    assert read_solr("".join(solr_rules(entries, True))) == {"a b => c": ["a b => c", "d"]}


def test_a_weight_follows_its_word_and_no_word_can_forge_one():
    relatives = [("flat screen", 1.0), ("set|9", 0.25), ("none", 0.0), ("tv", 0.5)]
    assert list(solr_rules([("tv", relatives)], True)) == ["tv => tv, flat screen, set 9|0.25\n"]


@pytest.mark.filterwarnings("ignore::hypergeo_whoosh.HypergeoWarning")
def test_an_untrained_index_is_refused(example_dir, tmp_path):
    with pytest.raises(hg.HypergeoError, match="train"):
        export_synonyms(hg.attach(example_dir, model_dir=tmp_path))
