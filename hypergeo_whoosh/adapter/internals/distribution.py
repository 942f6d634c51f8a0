"""Which of the distributions that import as `whoosh` is installed. They overwrite each other."""

import re
import warnings
from pathlib import Path

import whoosh

from hypergeo_whoosh.errors import HypergeoError, HypergeoWarning

SUPPORTED = "Whoosh 2.7.4, whoosh-reloaded or whoosh3"
_FORK = re.compile(r"(whoosh[-_](?:reloaded|ng)|whoosh3)-([^-]+)\.dist-info", re.IGNORECASE)


def check_distribution() -> None:
    # Listing one folder takes a hundredth of the time that importing importlib.metadata does.
    found = (_FORK.fullmatch(path.name) for path in Path(whoosh.__path__[0]).parent.glob("[Ww]*"))
    forks = {match[1].lower().replace("_", "-"): match[2] for match in found if match}
    if "whoosh-ng" in forks:
        raise HypergeoError(
            f"whoosh-ng writes another index format and is not supported. Use {SUPPORTED}, and "
            "build the index again. To keep whoosh-ng instead, run: python -m pip uninstall -y "
            f"hypergeo-whoosh Whoosh && {_reinstall('whoosh-ng', forks['whoosh-ng'])}"
        )
    if forks and whoosh.__version__ == (2, 7, 4):
        fork, version = max(forks.items())
        warnings.warn(
            f"Installing Whoosh 2.7.4 has overwritten {fork}. To get it back, run: "
            f"python -m pip uninstall -y Whoosh && {_reinstall(fork, version)}",
            HypergeoWarning,
            stacklevel=2,
        )


def _reinstall(fork: str, version: str) -> str:
    return f"python -m pip install --force-reinstall --no-deps {fork}=={version}"
