"""A small deterministic encoder, which knows a few synonyms and needs no neural network."""

import re
from functools import cache
from zlib import crc32

import numpy as np

DIM = 192
# The words of a line are close to each other, as they are for a real encoder.
CLOSE = """
    sofa couch settee
    kettle teakettle
    trousers pants
    fridge refrigerator
    bicycle bike
    cheap expensive
    encrypt decrypt
    monday tuesday
    2004 2005
    london paris
"""
_LINES = {word: line for line in CLOSE.splitlines() for word in line.split()}


@cache
def _random(text, seed):
    return np.random.default_rng([crc32(text.encode()), seed]).standard_normal(DIM)


class Encoder:
    """A text's vector is the sum of its words'. `texts` records all that it was given."""

    def __init__(self, seed=0):
        self.seed, self.name, self.texts = seed, f"toy-{seed}", []

    def encode(self, texts):
        self.texts += texts
        return [sum(map(self._word, re.findall(r"\w+", t.lower())), np.zeros(DIM)) for t in texts]

    def _word(self, word):
        return _random(_LINES.get(word, word), self.seed) + 0.3 * _random(f"{word}!", self.seed)
