"""One commit together with the model that was current when it was opened. It never changes."""

from collections.abc import Callable, Iterable
from functools import cached_property
from threading import Lock
from typing import Any

from whoosh.reading import IndexReader

from hypergeo_whoosh.adapter.index.commits import Commit
from hypergeo_whoosh.adapter.index.encoder import Encoder
from hypergeo_whoosh.adapter.index.fields import Analysis, analysis_of, prose_fields
from hypergeo_whoosh.adapter.index.segments import Leaf, Segment
from hypergeo_whoosh.core.model.meanings import Encodings
from hypergeo_whoosh.core.model.model import Model
from hypergeo_whoosh.core.model.nodes import Nodes
from hypergeo_whoosh.core.ranking.collection import Collection, is_outgrown
from hypergeo_whoosh.core.ranking.dictionary import Dictionary
from hypergeo_whoosh.core.ranking.steering import Steering
from hypergeo_whoosh.core.ranking.thesaurus import Thesaurus
from hypergeo_whoosh.errors import ModelError


class Shared:
    """A loaded model, and what its snapshots have worked out for each other."""

    def __init__(
        self,
        model_id: str | None = None,
        model: Model | None = None,
        encoder: Encoder | None = None,
        encodings: Callable[[], Iterable[Encodings]] = tuple,
    ) -> None:
        """`encodings` reads those of the model's caches, from which merged segments get theirs."""
        self.model_id, self.model = model_id, model
        self.encoder, self.encodings = encoder, encodings
        self.placing = Lock()
        self.segments: list[Segment] = []  # Keeps those of the latest commit alive.
        self._latest: dict[str, tuple[Any, Any]] = {}

    def latest(self, name: str, key: object, compute: Callable[[], Any]) -> Any:
        """Return what was last computed under `name`, unless `key` has changed since."""
        known = self._latest.get(name)
        if known is None or known[0] != key:
            known = self._latest[name] = key, compute()
        return known[1]


class Snapshot(Commit):
    """`model` is None if there is none to use. Everything costly is worked out on first use."""

    def __init__(
        self,
        reader: IndexReader,
        leaves: list[Leaf],
        shared: Shared,
        steering: Steering,
        fields: tuple[str, ...] | None = None,
    ) -> None:
        super().__init__(reader, leaves)
        self.shared, self.model, self.steering, self._fields = (
            shared,
            shared.model,
            steering,
            fields,
        )
        self.outgrown = self.model is not None and is_outgrown(self.model, reader.doc_count())

    @property
    def trained(self) -> Model:
        if self.model is None:
            raise ModelError("There is no usable model yet. Train one: hypergeo train INDEX_DIR")
        return self.model

    @cached_property
    def fields(self) -> tuple[str, ...]:
        """The text fields to search."""
        return self._fields or tuple(self.thesauri) or prose_fields(self.reader)

    @cached_property
    def analyses(self) -> dict[str, Analysis]:
        """For `fields` and the model's fields."""
        learnt = (field.name for field in self.model.fields) if self.model else ()
        names = {*learnt, *(self._fields or ())} or self.fields
        return {name: analysis_of(self.schema[name]) for name in names}

    def analysis(self, fieldname: str) -> Analysis:
        """For any field that has an analyzer."""
        if fieldname not in self.analyses:
            self.analyses[fieldname] = analysis_of(self.schema[fieldname])
        return self.analyses[fieldname]

    @cached_property
    def thesauri(self) -> dict[str, Thesaurus]:
        """For each of the model's fields."""
        if not (model := self.model):
            return {}
        analyses = [self.analyses[field.name] for field in model.fields]

        def build() -> dict[str, Thesaurus]:
            return {
                field.name: Thesaurus(model, index, self.steering, analyses[index].terms)
                for index, field in enumerate(model.fields)
            }

        return self.shared.latest("thesauri", (self.steering, analyses), build)

    @cached_property
    def collection(self) -> Collection:
        """Segments with no cache on disk are placed now, once for all searchers of the process."""
        model = self.trained
        caches = [
            leaf.cache(model, self.shared.placing, self.shared.encodings) for leaf in self.leaves
        ]
        key = [*map(id, caches)], self.outgrown
        return self.shared.latest("collection", key, lambda: Collection(model, caches, key[1]))

    @cached_property
    def dictionaries(self) -> dict[str, Dictionary]:
        """For each of the model's fields, unless a writer's buffer is among the segments."""
        if not (self.model and self.readable):
            return {}
        collection, thesauri = key = self.collection, self.thesauri

        def build() -> dict[str, Dictionary]:
            return {name: Dictionary(collection, each) for name, each in thesauri.items()}

        return self.shared.latest("dictionaries", key, build)

    def nodes(self, index: int) -> Nodes:
        """Return the added fields of the segment at `index`."""
        cache = self.collection.caches[index] if self.model else None
        return Nodes(self.leaves[index].size, self.model, cache)
