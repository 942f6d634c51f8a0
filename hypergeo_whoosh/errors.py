"""What we raise and warn with."""

from importlib import import_module
from typing import Any


class HypergeoError(Exception):
    """The base of every error that this package raises. Its message says what to do."""


class ModelError(HypergeoError):
    """The model is missing or cannot be used."""


class LimitError(HypergeoError):
    """The input is past a stated limit."""


class UnreadableError(HypergeoError):
    """One file cannot be read. Where there are several, the others go on."""


class HypergeoWarning(UserWarning):
    """Searches go on, but without the maps."""


def require(module: str, extra: str) -> Any:
    """Import a module that one of our extras provides."""
    try:
        return import_module(module)
    except ImportError as error:
        raise HypergeoError(
            f"This needs {module}, from the '{extra}' extra. "
            f"In the project's folder, run: pip install '.[{extra}]'"
        ) from error
