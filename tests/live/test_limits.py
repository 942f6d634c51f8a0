"""Input at a limit is served, and input past it is refused."""

import itertools

import pytest
from whoosh import query

import hypergeo_whoosh as hg
from hypergeo_whoosh.adapter import limits
from hypergeo_whoosh.core.text.vocabulary import key_of
from hypergeo_whoosh.errors import LimitError
from tests.live.common import parse


def nested(depth):
    levels = (f"({word} " for word in itertools.cycle(["hotel OR", "town AND"]))
    return "".join(itertools.islice(levels, depth)) + "inn" + ")" * depth


def padded(length):
    return "hotel" + " " * (length - 5)


QUERIES = {
    "characters": (limits.QUERY_CHARACTERS, padded),
    "nesting": (limits.NESTING, nested),
    "operators": (limits.OPERATORS, lambda count: "hotel" + " NOT casino" * count),
    "ranges": (limits.RANGES, lambda count: "hotel" + " OR year:[1990 TO 1991]" * count),
    "unfinished ranges": (limits.RANGES, lambda count: "hotel OR [" + " to" * count),
}
TEXTS = {
    "free text": (limits.QUERY_CHARACTERS, lambda s, text: s.search_text(text)),
    "related": (limits.QUERY_CHARACTERS, lambda s, text: s.related(text)),
    "seed": (limits.SEED_CHARACTERS, lambda s, text: s.more_like(text=text)),
    "locate": (limits.SEED_CHARACTERS, lambda s, text: [s.atlas().locate(text)]),
}


@pytest.mark.parametrize("strength", [1, 0])
@pytest.mark.parametrize("what", QUERIES)
def test_a_parsed_query_has_limits(geo, what, strength):
    limit, make = QUERIES[what]
    with geo.searcher() as s:
        assert len(s.search(parse(geo, make(limit), strength=strength), terms=True))
    with pytest.raises(LimitError, match=f"over {limit:,} .*{what}"):
        parse(geo, make(limit + 1), strength=strength)


@pytest.mark.parametrize(("limit", "use"), TEXTS.values(), ids=TEXTS)
def test_a_text_has_a_limit(geo, limit, use):
    with geo.searcher() as s:
        assert use(s, padded(limit))
        with pytest.raises(LimitError, match=f"over {limit:,} characters"):
            use(s, padded(limit + 1))


def test_seeds_are_refused_without_being_read_to_the_end(geo):
    with geo.searcher() as s:
        assert len(s.search(hg.MoreLikeThis([1] * limits.SEEDS)))
    with pytest.raises(LimitError, match="seed documents"):
        hg.MoreLikeThis(itertools.count())


def test_a_query_built_too_deep_in_code_is_refused_everywhere(geo):
    q = parse(geo, "hotel")
    for level in range(3000):
        q = (query.And, query.Or)[level % 2]([q, query.Term("body", "inn")])
    with geo.searcher() as s:
        for use in (
            lambda: s.search(q),
            lambda: s.search(q, strength=0),
            lambda: s.search_text("hotel", filter=q),
            lambda: s.expansions(q),
            lambda: s.explain(q, 0),
        ):
            with pytest.raises(LimitError, match="nested too deeply"):
                use()


def test_a_very_long_term_is_not_searched_for_inflections():
    sequence = "gattaca" * 3000 + "tt"
    assert key_of(sequence, stemmed=True) == key_of(sequence, stemmed=False) == sequence
