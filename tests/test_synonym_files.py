"""Files in Solr's format, and long lists of pins."""

import json
from functools import partial

import pytest
from whoosh import analysis, fields

import hypergeo_whoosh as hg
from hypergeo_whoosh.errors import LimitError
from hypergeo_whoosh.exports import export_synonyms
from tests.indexes import as_typed, build, parse, topical, trained

TEXTS = [*topical(60)[0], "a coral reef"]
RULES = "# Où dormir\nhôtel, maison d'hôtes\n\ncafé, crêperie => bakery\n"
PINNED = {
    "hôtel": ("maison d'hôtes",),
    "maison d'hôtes": ("hôtel",),
    "café": ("bakery",),
    "crêperie": ("bakery",),
}
MANY = "".join(f"left{n}, a{n} b{n} => right{n}\n" for n in range(100)) + "sea wall => coral reef\n"


@pytest.fixture
def geo():
    return hg.attach(build(fields.TEXT(), ["nothing"]))


@pytest.fixture
def load(geo, tmp_path):
    def load(content, into=geo):
        path = tmp_path / "synonyms.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return into.import_synonyms(path)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_it_was_saved(geo, load, encoding, ending):
    assert load(RULES.replace("\n", ending).encode(encoding)) == 2
    assert geo.steering().pinned == PINNED


@pytest.mark.parametrize(
    ("line", "pinned"),
    [
        ("tv => tv, flat  screen, set|0.5", {"tv": ("flat screen", "set|0.5")}),
        ("inn|0.5, hotel", {"inn": ("hotel",), "hotel": ("inn|0.5",)}),
        (r"1\,000 => a\=>b, \#one, c\\", {"1,000": ("a=>b", "#one", "c\\")}),
        ("c# => size #2  # the rest is a comment", {"c#": ("size #2",)}),
        ('"sofa => couch",,,', {"sofa": ("couch",)}),
        ("a => b\na => c", {"a": ("b", "c")}),
        ("   # indented, comment\nalone\n,,", {}),
        ("", {}),
    ],
)
def test_what_a_line_pins(geo, load, line, pinned):
    load(line)
    assert geo.steering().pinned == pinned


@pytest.mark.parametrize(
    "line",
    [
        "a => b => c",
        "=> b",
        "a => ,",
        "a -> b",
        "a, b = c",
        "a; b",
        "a\tb",
        "a => b|0",
        "a => b|much",
        "a, \x1b[32mb",
        "x" * 501,
    ],
)
def test_a_bad_line_is_named_and_nothing_is_imported(geo, load, line):
    with pytest.raises(hg.HypergeoError, match=r"synonyms\.txt, line 3: "):
        load(f"sofa, couch\n\n{line}\n")
    assert not geo.steering().pinned


def test_what_is_no_synonym_file_is_refused(geo, load, tmp_path):
    with pytest.raises(hg.HypergeoError, match="Cannot read"):
        geo.import_synonyms(tmp_path / "missing.txt")
    with pytest.raises(hg.HypergeoError, match="not a text file"):
        load(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    with pytest.raises(LimitError, match="pairs"):
        load(",".join(map(str, range(2000))))


def test_our_own_export_comes_back_with_its_weights(load):
    source, target = trained(fields.TEXT(), TEXTS), trained(fields.TEXT(), TEXTS)
    source.pin("lagoon", "coral reef", "tram|0.25")
    load(export_synonyms(source), target)
    assert {"coral reef", "tram|0.25"} <= set(target.steering().pinned["lagoon"])


class Noting(analysis.Filter):
    """Notes the words that pass, in a list that outlives Whoosh's pickling of the schema."""

    seen = []  # noqa: RUF012

    def __call__(self, tokens):
        for token in tokens:
            self.seen.append(token.text)
            yield token


@pytest.fixture
def long_list(load, tmp_path):
    field = fields.TEXT(analysis.StandardAnalyzer() | Noting())
    load(MANY, trained(field, TEXTS, folder=tmp_path))
    return tmp_path


def analysed_to_search(folder):
    """Search as a new process would, and return the words of unused rules that were analysed."""
    geo = hg.attach(folder, strict=True)
    with geo.searcher() as s:
        s.snapshot.analyses["body"].clear()
        Noting.seen.clear()
        assert s.search(parse(geo, "sea walls")).docs() == as_typed(geo, '"coral reef"') != set()
    return [word for word in Noting.seen if word[-1].isdigit()]


def test_a_search_analyses_no_rule_that_it_does_not_use(long_list):
    assert not analysed_to_search(long_list)


def edit_by_hand(folder):
    path = folder / "hypergeo-MAIN.steering"
    lists = json.loads(path.read_bytes())
    path.write_text(json.dumps(lists | {"pinned": dict(reversed(lists["pinned"].items()))}))


def rewrite_directory(change, folder):
    path = folder / "hypergeo-MAIN.pins"
    path.write_bytes(change(path.read_bytes()))


@pytest.mark.parametrize(
    "spoil",
    [
        edit_by_hand,
        lambda folder: (folder / "hypergeo-MAIN.pins").unlink(),
        partial(rewrite_directory, lambda saved: saved[:-3]),
        partial(rewrite_directory, lambda saved: saved[:20] + bytes(len(saved) - 20)),
    ],
)
def test_a_directory_that_does_not_fit_is_passed_over_until_training_mends_it(long_list, spoil):
    spoil(long_list)
    assert analysed_to_search(long_list)
    hg.attach(long_list).train()
    assert not analysed_to_search(long_list)
