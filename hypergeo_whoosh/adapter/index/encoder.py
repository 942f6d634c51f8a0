"""A pretrained encoder, by name or as any object with `encode(texts)`."""

import os
from collections.abc import Callable, Sequence
from functools import cached_property
from threading import Lock
from typing import Any, Protocol

import numpy as np

from hypergeo_whoosh.core.arrays import Floats, Matrix, chunks, unit
from hypergeo_whoosh.core.model.meanings import Meanings
from hypergeo_whoosh.core.model.sketches import rounded
from hypergeo_whoosh.errors import HypergeoError, require

_PROBE = "A quiet hotel by the sea, with a kettle in each room."
_SAME = 0.995  # The same weights agree this well on any hardware, and other weights do not.


class Encodes(Protocol):
    def encode(self, texts: list[str], /) -> Any:
        """Return one vector for each text."""


type EncoderSource = str | os.PathLike[str] | Encodes


class Encoder:
    def __init__(self, source: EncoderSource) -> None:
        self.source, self._lock = source, Lock()
        if isinstance(source, str | os.PathLike):
            self.name = os.fspath(source)
            self._model = _load(self.name)
        elif callable(getattr(source, "encode", None)):
            card = getattr(source, "model_card_data", None)
            name = getattr(source, "name", None) or getattr(card, "base_model", None)
            self.name, self._model = str(name or type(source).__name__), source
        else:
            raise HypergeoError(
                "An encoder is a model's name or folder, or an object with encode(texts), "
                f"not a {type(source).__name__}."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.source,)

    @cached_property
    def probe(self) -> Floats:
        return self([_PROBE])[0]

    def __call__(self, texts: Sequence[str]) -> Matrix:
        """Return a unit vector for each text."""
        with self._lock:  # Tokenizers are not safe to share between threads.
            found = self._model.encode(list(texts))
        try:
            vectors = np.asarray(found, np.float32)
        except TypeError, ValueError:
            vectors = np.zeros(0)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise HypergeoError(f"The encoder {self.name} must return one vector for each text.")
        if not np.isfinite(vectors).all():
            raise HypergeoError(f"The encoder {self.name} returned numbers that are not finite.")
        return unit(vectors)

    def encode_all(self, texts: Sequence[str], what: str, report: Callable[[str], None]) -> Matrix:
        """Return the vectors of many texts in eight bits, and report on the way."""
        vectors = np.zeros((len(texts), len(self.probe)), np.int8)
        # Texts of one length need no padding. A batch takes some ten seconds on one core.
        order = np.argsort([len(text) for text in texts], kind="stable")
        for span in chunks(len(texts), 5000 if what == "words" else 250) if texts else ():
            report(f"encoding {what}: {span.start:,} of {len(texts):,} done")
            vectors[order[span]] = rounded(self([texts[row] for row in order[span].tolist()]))
        return vectors

    def words(self) -> list[str]:
        """Return the whole words of its tokenizer, if it shows one, the commonest first."""
        tokenizer: Any = getattr(self._model, "tokenizer", None)
        numbers = tokenizer.get_vocab() if hasattr(tokenizer, "get_vocab") else {}
        tokens = sorted(numbers, key=numbers.__getitem__)
        # SentencePiece marks the start of a word, and WordPiece a piece that is not one.
        marked = [token[1:] for token in tokens if token.startswith("▁")]
        return [word for word in marked or tokens if word.isalpha()]

    def taught(self, meanings: Meanings | None) -> bool:
        if meanings is None or self.probe.shape != meanings.probe.shape:
            return False
        return bool(self.probe @ meanings.probe > _SAME)

    def check(self, meanings: Meanings | None) -> None:
        """Refuse a model that another encoder taught, since their vectors cannot be compared."""
        if meanings and not self.taught(meanings):
            raise HypergeoError(
                f"The model was trained with the encoder {meanings.encoder}, and {self.name} gives "
                "other vectors. Attach with that encoder or with none, or train again."
            )


def _load(name: str) -> Encodes:
    if not name.strip():
        raise HypergeoError("The encoder's name is empty. Give a model's name or folder, or None.")
    load = require("sentence_transformers", "encoder").SentenceTransformer
    try:
        return load(name, trust_remote_code=False)
    except Exception as error:  # Each layer under it has errors of its own.
        raise HypergeoError(f"Cannot load the encoder {name!r}: {error}") from error
