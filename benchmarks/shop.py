"""A model-written shop of 80 products, and 20 everyday words that it does not use for them."""

from collections.abc import Iterator

# Each product, and after a colon a word that a visitor may type for it.
_DEPARTMENTS = {
    "living room": "sofa:couch armchair rug:carpet television:tv bookcase:bookshelf "
    "lamp curtains:drapes cushion vase clock",
    "kitchen": "kettle toaster refrigerator:fridge mug:cup blender "
    "stove:cooker whisk colander teapot dishwasher",
    "wardrobe": "trousers:pants sweater:sweatshirt sneakers:shoes scarf gloves "
    "raincoat handbag:purse belt socks hat:cap",
    "office": "laptop printer stapler headphones:earphones desk "
    "keyboard calculator binder shredder pen",
    "garden": "shovel:spade rake hose lawnmower:mower planter "
    "sprinkler bench shears trellis parasol",
    "bathroom": "towel mirror razor:shaver sponge scales toothbrush soap bathrobe comb hamper",
    "road": "bicycle:bike helmet suitcase:luggage tent flashlight:torch "
    "compass scooter map padlock pump",
    "nursery": "crib bib rattle puzzle blanket bottle kite doll crayons drum",
}
_LOOKS = "Classic", "Compact", "Premium", "Everyday", "Modern"
_SAYINGS = (
    "It is made to last, and comes with a guarantee of two years.",
    "Choose from several colours. Delivery is free.",
    "Our customers like how easy it is to clean.",
)
_ENTRIES = [
    (room, *e.partition(":")[::2]) for room, line in _DEPARTMENTS.items() for e in line.split()
]

SYNONYMS = {other: product for _, product, other in _ENTRIES if other}


def products() -> Iterator[dict[str, str]]:
    for number, (room, product, _) in enumerate(_ENTRIES):
        look, saying = _LOOKS[number % len(_LOOKS)], _SAYINGS[number % len(_SAYINGS)]
        text = f"{look} {product} for the {room}. {saying}"
        yield {"id": product, "title": f"{look} {product}", "text": text}
