"""Random steps on an index, checked against a plain dictionary of its documents."""

import random

import pytest
from whoosh import index, query

import hypergeo_whoosh as hg
from tests import corpora
from tests.live.common import add, ids, nodes, parse

pytestmark = pytest.mark.filterwarnings("error::hypergeo_whoosh.HypergeoWarning")


class World:
    def __init__(self, folder, rng):
        self.folder, self.rng = folder, rng
        self.docs, self.places, self.count, self.old = {}, {}, 0, []
        self.ix = index.create_in(folder, corpora.schema())
        self.geo = hg.attach(folder, strict=True)
        self.add(60)
        self.train()

    def add(self, count=None):
        first, self.count = self.count, self.count + (count or self.rng.randint(1, 8))
        self.write(range(first, self.count))

    def replace(self):
        self.write(self.some(4))

    def delete(self):
        with self.ix.writer() as writer:
            for id in self.some(self.rng.choice([1, 3, 12])):
                writer.delete_by_term("id", id)
                del self.docs[id]

    def merge(self):
        self.ix.optimize()

    def rebuild(self):
        self.ix = index.create_in(self.folder, corpora.schema())
        self.docs = {id: self.docs[id] for id in self.some(len(self.docs))}
        add(self.ix, self.docs.values())

    def train(self):
        self.geo.train(seed=self.rng.randrange(100))
        self.places = {} if self.docs else self.places

    def update(self):
        waiting = self.geo.status().unplaced
        assert (self.geo.update(), self.geo.status().unplaced) == (waiting, 0)

    def reopen(self):
        self.geo = hg.attach(self.folder, strict=True)

    def hold(self):
        """Open a searcher now, and use it for the first time at the end."""
        self.old.append((self.geo.searcher(), dict(self.docs), dict(self.places)))

    def some(self, count):
        return self.rng.sample(sorted(self.docs), min(count, len(self.docs)))

    def write(self, numbers):
        docs = [corpora.document(self.rng, number) for number in numbers]
        add(self.ix, docs, merge=self.rng.random() < 0.5)
        for doc in docs:
            self.docs[doc["id"]] = doc
            self.places.pop(doc["id"], None)

    def check(self, s, docs, places):
        found = nodes(s)
        assert found.keys() == docs.keys() and all(found.values())
        for id, node in found.items():  # A document keeps its node until the next training.
            assert places.setdefault(id, node) == node

        word, topic = self.rng.choice(corpora.WORDS), self.rng.choice([*corpora.TOPICS])
        bodies = {id: set(doc["body"].split()) for id, doc in docs.items()}
        allowed = {id for id, doc in docs.items() if doc["topic"] == topic}
        on_topic, q = query.Term("topic", topic), parse(self.geo, word)
        terms = {text.decode() for _, text in q.existing_terms(s.reader(), expand=True)}
        expanded = {id for id, body in bodies.items() if body & (terms | {word})}
        matches = ids(s.search(q, limit=None))  # A weak relative alone may not be enough.
        typed = {id for id, body in bodies.items() if word in body}
        assert typed <= set(matches) <= expanded and len(set(matches)) == len(matches)
        # A word that no allowed document has finds none through its relatives.
        forms = {word, word + "s", word + "es", word.removesuffix("s"), word.removesuffix("es")}
        shown = any((bodies[id] | {*docs[id]["title"].split()}) & forms for id in allowed)
        assert len(s.search(q, filter=on_topic)) == shown * len(allowed.intersection(matches))
        assert set(ids(s.search(q, strength=0, limit=None))) == typed
        assert typed & allowed <= set(ids(s.search_text(word, None, on_topic))) <= allowed

        if (category := s.atlas().category_of(word)) is not None:
            assert typed <= set(ids(s.search(query.Term("wcm", str(category)), limit=None)))
        if docs:
            seed = self.rng.choice(sorted(docs))
            similar = s.search(
                hg.MoreLikeThis(s.document_number(id=seed), top=None) & on_topic, limit=None
            )
            assert sorted(ids(similar)) == sorted(allowed - {seed})


STEPS = {"add": 5, "replace": 3, "delete": 3, "merge": 1, "rebuild": 1, "train": 1, "update": 2}
STEPS |= {"reopen": 2, "hold": 1}


@pytest.mark.parametrize("seed", range(4))
def test_random_steps_agree_with_a_dictionary(tmp_path, seed):
    rng = random.Random(seed)
    world = World(tmp_path, rng)
    for step in rng.choices([*STEPS], [*STEPS.values()], k=40):
        print(step)  # Shown if the test fails.
        getattr(world, step)()
        with world.geo.searcher() as s:
            world.check(s, world.docs, world.places)
    for searcher, docs, places in world.old:
        with searcher:
            world.check(searcher, docs, places)
