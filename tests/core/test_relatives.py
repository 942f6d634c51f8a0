"""Which words become relatives, and which of those may stand in."""

import random

import numpy as np
import pytest
from whoosh import fields

from hypergeo_whoosh.adapter.index.capitals import name_terms
from hypergeo_whoosh.core.learning.usage import is_word
from tests import corpora, indexes

_TEXT = fields.TEXT(stored=True)


def background(count=300):
    return indexes.topical(count)[0]


def scattered(words, count, seed=0):
    """Return texts that use some words of one topic in all sorts of orders."""
    rng = random.Random(seed)
    return [" ".join(rng.choices(words.split(), k=10)) for _ in range(count)]


def related(geo, word):
    with geo.searcher() as s:
        return {other.lower() for other, _ in s.related(word)}


def found(geo, text):
    with geo.searcher() as s:
        return s.search(indexes.parse(geo, text), limit=None).docs()


def test_words_that_often_meet_are_relatives():
    geo = indexes.trained(_TEXT, background())
    for topic in corpora.TOPICS.values():
        assert related(geo, topic[2])
        assert related(geo, topic[2]) < set(topic)


@pytest.mark.parametrize("code", ["1998", "4.85", "ab17", "x_y", "٢٠٠٤"])
def test_a_number_or_a_code_matches_only_itself_and_is_nobodys_relative(code):
    texts = scattered(f"invoice ledger {code} audit", 40)
    geo = indexes.trained(_TEXT, background() + texts)
    assert found(geo, code) == indexes.as_typed(geo, code) != set()
    assert related(geo, "invoice") == {"ledger", "audit"}


@pytest.mark.parametrize("key", ["hotel", "l'eau", "e-mail", "straße", "किताब", "旅館"])
def test_words_of_any_script_are_words(key):
    assert is_word(key)


def test_a_name_has_no_relatives_and_is_none():
    texts = [f"the {text}" for text in scattered("minister cabinet Thornby ballot", 40)]
    geo = indexes.trained(_TEXT, background() + texts)
    assert found(geo, "thornby") == indexes.as_typed(geo, "thornby")
    assert related(geo, "minister") == {"cabinet", "ballot"}


def test_capitals_tell_no_names_where_all_nouns_have_one():
    ix = indexes.build(_TEXT, ["wir sehen das Haus und den Garten hinter der Mauer"] * 3)
    with ix.reader() as reader:
        assert name_terms(reader, ["body"], np.arange(3)) == set()


@pytest.mark.parametrize(("meetings", "expected"), [(2, False), (12, True)])
def test_words_that_met_in_few_documents_are_not_relatives(meetings, expected):
    texts = scattered("sextant chronometer astrolabe", meetings)
    geo = indexes.trained(_TEXT, background() + texts)
    assert ("chronometer" in related(geo, "sextant")) == expected


def test_the_passages_of_one_document_are_one_meeting():
    book = " ".join(scattered("sextant chronometer astrolabe", 200))
    assert not related(indexes.trained(_TEXT, [*background(), book]), "sextant")


def test_a_pasted_paragraph_makes_no_relatives():
    notice = "cookies help improve browsing consent withdrawn anytime"
    assert not related(indexes.trained(_TEXT, background() + [notice] * 30), "consent")


@pytest.mark.parametrize(
    ("word", "opposite"), [("ascending", "descending"), ("lock", "unlock"), ("wire", "wireless")]
)
def test_an_opposite_never_stands_in(word, opposite):
    texts = scattered(f"{word} {opposite} column cursor query schema", 60)
    geo = indexes.trained(_TEXT, background() + texts)
    assert indexes.as_typed(geo, f"{opposite} AND column NOT {word}")
    assert found(geo, f"{word} AND column") == indexes.as_typed(geo, f"{word} AND column")


def test_a_real_ending_stands_in_and_a_chance_one_does_not():
    crafts = "paint", "print", "farm", "climb", "teach", "hunt"
    pools = [f"{c} {c}er q{c[::-1]} x{c[::-1]} z{c[::-1]} j{c[::-1]}" for c in crafts]
    texts = [text for seed, pool in enumerate(pools) for text in scattered(pool, 20, seed)]
    texts += scattered("list item row entry", 20) + scattered("listen music radio song", 20)
    geo = indexes.trained(_TEXT, background() + texts)
    assert found(geo, "paint AND qtniap") == indexes.as_typed(geo, "(paint OR painter) qtniap")
    assert found(geo, "paint AND qtniap") > indexes.as_typed(geo, "paint AND qtniap")
    assert "listen" not in related(geo, "list")
