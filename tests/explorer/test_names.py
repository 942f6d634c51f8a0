import pytest

from hypergeo_whoosh.core.labels.names import whole_name
from hypergeo_whoosh.core.labels.usage import bare

COAST = [
    "The coves of the Costa Brava are small.",
    "Families like the Costa Brava in June.",
    "Costa Brava resorts close in winter.",
]
SOUTH = ["Golf made the Costa del Sol rich.", "Trains run along this Costa del Sol line."]
OIL = ["Fry it in olive oil first.", "Good olive oil is green.", "They sell olive oil by the can."]


def name(word, texts):
    return whole_name(word, [(text, bare(text)) for text in texts], bool, bool)


@pytest.mark.parametrize(
    ("word", "texts", "expected"),
    [
        ("brava", COAST, "Costa Brava"),
        ("costa", COAST, "Costa Brava"),
        ("costa", SOUTH, "Costa del Sol"),
        ("costa", ["On the Costa Brava", "On the Costa Blanca", SOUTH[0]], "Costa Brava"),
        ("san", [f"in San {name}" for name in ("Juan", "Diego", "Remo", "José", "Blas")], ""),
        ("olive", OIL, "olive oil"),
        ("concha", ["A swim at La Concha is calm."], "La Concha"),
        ("baden", ["The baths of Baden-Baden are hot."], "Baden-Baden"),
        ("sofia", ["İİİ İzmir, then Hagia Sofia."], "Hagia Sofia"),
    ],
)
def test_a_word_grows_into_its_name(word, texts, expected):
    assert name(word, texts) == expected


@pytest.mark.parametrize(
    ("word", "texts", "expected"),
    [
        ("alhambra", ["See the Alhambra at dusk.", "The Alhambra at night."], "Alhambra"),
        ("crete", ["We saw Rhodes, Crete. Naxos too.", "Rhodes, Crete. Naxos"], "Crete"),
        ("olive", OIL[:1], "olive"),
        ("families", COAST, "families"),
        ("cove", COAST, "cove"),
        ("gerät", ["Das Gerät ist neu.", "Wer das Gerät hat", "Für das Gerät"], "Gerät"),
        ("welk", ["welk welk. a", "welk welk. b", "welk welk. c"], "welk"),
        ("unseen", [], "unseen"),
    ],
)
def test_chance_neighbours_and_opening_capitals_are_left_out(word, texts, expected):
    assert name(word, texts) == expected
