"""`attach`, and the object that it returns."""

import os
import struct
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from time import perf_counter
from typing import Any, Literal

from whoosh import index

from hypergeo_whoosh.adapter import upkeep
from hypergeo_whoosh.adapter.index.attachment import Attachment
from hypergeo_whoosh.adapter.index.encoder import Encoder, EncoderSource
from hypergeo_whoosh.adapter.index.fields import analysis_of, check_fields, prose_fields
from hypergeo_whoosh.adapter.internals.distribution import SUPPORTED
from hypergeo_whoosh.adapter.query.plugin import ExpansionPlugin
from hypergeo_whoosh.adapter.query.tree import Options, as_tuple
from hypergeo_whoosh.adapter.searcher import Searcher
from hypergeo_whoosh.core.presets import settings_for
from hypergeo_whoosh.core.ranking.directory import SHORT, Analyze
from hypergeo_whoosh.core.ranking.steering import Rule, Steering, weighed
from hypergeo_whoosh.errors import HypergeoError, ModelError
lazy from hypergeo_whoosh.adapter.internals.copying import copy_index
lazy from hypergeo_whoosh.synonym_files import checked, read_rules


def attach(
    ix: index.FileIndex | str | os.PathLike[str],
    fields: Iterable[str] | str | None = None,
    model_dir: str | os.PathLike[str] | None = None,
    *,
    indexname: str | None = None,
    strict: bool = False,
    encoder: EncoderSource | Literal[False] | None = None,
) -> Hypergeo:
    """Attach to a Whoosh index, or to the one in a directory. Nothing is written.

    `fields` defaults to the prose fields, and `model_dir` to the index's directory. Without a
    usable model, searches are stock and warn once; `strict` makes them raise instead.

    `encoder` is a pretrained model's name or folder, or an object with `encode(texts)`. It teaches
    the maps in `train` and `update`, and reads queries. With False, `train` drops what one taught.
    """
    if isinstance(ix, str | os.PathLike):
        try:
            ix = index.open_dir(os.fspath(ix), indexname)
        except (index.IndexError, OSError) as error:
            raise HypergeoError(
                f"There is no Whoosh index in {ix} ({error}). Check the path and indexname."
            ) from error
        except (ModuleNotFoundError, struct.error) as error:
            raise HypergeoError(
                f"This Whoosh cannot read the index in {ix} ({error}). If whoosh-ng wrote it, "
                f"build it again with {SUPPORTED}."
            ) from error
    if not isinstance(ix, index.FileIndex):
        raise HypergeoError(f"Attach to a Whoosh index or its path, not a {type(ix).__name__}.")
    names = None if fields is None else tuple(dict.fromkeys(as_tuple(fields)))
    if names:
        check_fields(names, ix.schema)
    folder = None if model_dir is None else Path(model_dir)
    loaded = encoder if encoder is None or encoder is False else Encoder(encoder)
    return Hypergeo(Attachment(ix, names, folder, strict, loaded))


def _reporter(progress: bool | None) -> Callable[[str], None]:
    started = perf_counter()
    shown = bool(sys.stderr and sys.stderr.isatty()) if progress is None else progress

    def report(stage: str) -> None:
        if shown:
            print(f"{perf_counter() - started:6.1f} s  {stage}", file=sys.stderr, flush=True)

    return report


class Hypergeo:
    """An index with its two maps. Keep one for the life of the process; threads may share it."""

    def __init__(self, attachment: Attachment) -> None:
        self._attachment = attachment
        self.ix = attachment.ix

    @property
    def fields(self) -> tuple[str, ...]:
        """The text fields in use: those asked for, else the model's, else the prose fields."""
        try:
            searcher = Searcher(self._attachment, self._attachment.load)
        except ModelError:
            searcher = Searcher(self._attachment, self._attachment.bare)
        with searcher:
            return searcher.snapshot.fields

    def train(
        self,
        preset: str = "default",
        seed: int = 0,
        filter: Any = None,
        *,
        progress: bool | None = None,
        **settings: Any,
    ) -> upkeep.Report:
        """Learn both maps from the documents that `filter` allows, and swap the new model in.

        Progress is shown if standard error is a terminal. `settings` override the preset's.
        """
        if not isinstance(seed, int) or seed < 0:
            raise HypergeoError(f"The seed must be a whole number from 0 up, not {seed!r}.")
        chosen = settings_for(preset, settings)
        self._renew_directory()
        return upkeep.train(self._attachment, chosen, seed, filter, _reporter(progress))

    def update(self, *, progress: bool | None = None) -> int:
        """Place new and merged documents on the maps as they are, and return how many.

        With the encoder, it also encodes the documents that wait for it, and shows progress.
        """
        return upkeep.update(self._attachment, _reporter(progress))

    def status(self) -> upkeep.Status:
        """Check the model's files, and tell whether to update or to train again."""
        return upkeep.status(self._attachment)

    def plugin(
        self,
        strength: float = 1.0,
        without: Iterable[str] | str = (),
        precise: bool | None = None,
        typos: bool = True,
    ) -> ExpansionPlugin:
        """Return the parser plugin that expands plain words; a word in double quotes is left alone.

        `strength` scales what a relative scores alone, and 0 turns expansion off. The words in
        `without` stand in for no other. Only stand-ins match under AND; `precise` makes
        that so everywhere (True) or nowhere (False). With `typos`, a word that no allowed document
        has is searched as its likely spelling.
        """
        return ExpansionPlugin(
            Options(self._attachment, strength, as_tuple(without), precise, typos)
        )

    def searcher(self, **kwargs: Any) -> Searcher:
        """Open the latest commit with the current model. Options are those of `ix.searcher`."""
        return Searcher(self._attachment, **kwargs)

    def copy_to(self, storage: Any) -> int:
        """Copy the index to a Whoosh storage, with `dm_node` and `wcm` as real fields.

        Return the number of documents. `exports.export_index` does this safely for a directory.
        """
        with Searcher(self._attachment, self._attachment.load) as searcher:
            copy_index(searcher.reader(), self.ix.schema, storage, self.ix.indexname)
            return searcher.doc_count()

    def block(self, word: str, *relatives: str) -> None:
        """Stop these relatives, learnt or pinned, from standing for a word; with none, stop all."""
        self._steer(Steering.block, _rules(word, relatives))

    def pin(self, phrase: str, *phrases: str, both: bool = False) -> None:
        """Let a search for the first word or phrase find the others, and with `both` the reverse.

        >>> geo.pin("tv", "television", "flat screen")
        """
        if not phrases:
            raise HypergeoError(f"Name at least one word or phrase to pin to {phrase!r}.")
        self._steer(Steering.pin, _rules(phrase, phrases, both))

    def unblock(self, word: str, *relatives: str) -> None:
        self._steer(Steering.unblock, _rules(word, relatives))

    def unpin(self, phrase: str, *phrases: str, both: bool = False) -> None:
        """Undo `pin`. With no other phrase named, take off all that are pinned to this one."""
        rules = _rules(phrase, phrases, both)
        if both and not phrases:
            rules += [(other, [phrase]) for other in self.steering().pinned]
        self._steer(Steering.unpin, rules)

    def import_synonyms(self, path: str | os.PathLike[str]) -> int:
        """Pin the rules of a file in Solr's format, all or none, and return how many it has."""
        rules, count = read_rules(Path(path))
        self._steer(Steering.pin, rules)
        return count

    def steering(self) -> Steering:
        """Return the block and pin lists. They apply from the next searcher, and outlive models."""
        steering = self._attachment.store.steering()
        return Steering(dict(steering.blocked), dict(steering.pinned))

    def _steer(self, change: Callable[[Steering, list[Rule]], Steering], rules: list[Rule]) -> None:
        self._attachment.store.steer(lambda steering: change(steering, rules), self._analyzers)

    def _analyzers(self) -> dict[str, Analyze]:
        with self.ix.reader() as reader:
            names = {*prose_fields(reader), *self.fields}
            return {name: analysis_of(reader.schema[name]).terms for name in names}

    def _renew_directory(self) -> None:
        """The pins may have been edited by hand, or the index rebuilt with another analyzer."""
        with suppress(ModelError):  # `status` tells of damaged lists.
            if len(self.steering().pinned) > SHORT:
                self._attachment.store.steer(lambda steering: steering, self._analyzers)


def _rules(phrase: str, others: tuple[str, ...], both: bool = False) -> list[Rule]:
    phrase, *listed = map(checked, [phrase, *others])
    back = [(weighed(other)[0], [phrase]) for other in listed if both]
    return [(weighed(phrase)[0], listed), *back]
