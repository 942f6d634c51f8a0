"""Which files a run covers, and their bytes."""

import errno
import gzip
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from typing import IO, Any

from hypergeo_whoosh.errors import HypergeoError, UnreadableError
from hypergeo_whoosh.sources.documents import Skip

type StrPath = str | os.PathLike[str]

# Both are counted after decompression. The Bible as plain text has under 5 MB.
MAX_DOCUMENT_BYTES = 50_000_000  # A page, a text file or one row.
MAX_FILE_BYTES = 1_000_000_000  # A table, a PDF or a Word document with its pictures.

_HIDDEN = (".", "~$")  # The second is how Office marks a file as open.

FORMATS = {
    **dict.fromkeys(["html", "htm", "xhtml"], "html"),
    **dict.fromkeys(["md", "markdown"], "markdown"),
    **dict.fromkeys(["txt", "text", "rst", ""], "text"),
    **dict.fromkeys(["jsonl", "ndjson"], "jsonl"),
    **{suffix: suffix for suffix in ["pdf", "docx", "xlsx", "csv", "tsv", "json"]},
}


@dataclass(frozen=True, slots=True)
class File:
    """A file in a format that we read."""

    location: str
    format: str
    stamp: str  # It changes when the contents do.

    @property
    def path(self) -> str:
        return path_text(self.location)

    def open(self) -> IO[bytes]:
        """Open the file, decompressed, unless it is past the size limit."""
        whole = self.format in ("html", "markdown", "text")
        limit = MAX_DOCUMENT_BYTES if whole else MAX_FILE_BYTES
        opener: Any = gzip.open if self.location.lower().endswith(".gz") else open
        with opener(self.location, "rb") as stream:
            stream.seek(limit)  # In a gzip file this decompresses, keeping nothing.
            if stream.read(1):
                raise UnreadableError(f"larger than the limit of {limit / 1e6:,.0f} MB; split it")
        return opener(self.location, "rb")


def path_text(location: StrPath) -> str:
    """Return a path as storable text, even if its name is in some old encoding."""
    text = os.fspath(location)
    return text if text.isascii() else os.fsencode(text).decode(errors="backslashreplace")


def resolve_sources(sources: StrPath | Iterable[StrPath]) -> dict[str, Path]:
    """Map each source's absolute name to where it leads, through any links. All must exist."""
    # Unlike the process, a shell remembers through which link it entered the current folder.
    here = Path(os.environ.get("PWD", ""))
    here = here if here.is_absolute() and here.resolve() == Path.cwd() else Path.cwd()
    targets = {}
    for path in map(Path, [sources] if isinstance(sources, str | os.PathLike) else sources):
        if not path.exists():
            raise HypergeoError(f"The source {path_text(path)} does not exist. Check the path.")
        targets[path_text(here / path)] = resolve(path)
    return targets


def resolve(path: Path) -> Path:
    # A file that is a link keeps its own name, which tells its format.
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


def find_files(
    roots: list[Path], exclude: Iterable[str] = (), avoid: Path | None = None
) -> Iterator[File | Skip]:
    """Yield each file under `roots` once, in name order, leaving out the folder `avoid`."""
    roots = list(dict.fromkeys(roots))
    patterns = [pattern.removeprefix("./").rstrip("/") for pattern in exclude]
    stops = {str(path) for path in [*roots, avoid] if path}
    followed: set[Path] = set()

    def refusal(link: Path, root: Path) -> str | None:
        target = Path(os.path.realpath(link, strict=True))
        if link.parent.resolve().is_relative_to(target) or root.is_relative_to(target):
            return "a link loop"
        covered = any(p in followed or str(p) in stops for p in [target, *target.parents])
        if covered and (target.is_dir() or file_format(target.name)):
            return "a link to something that this run covers"
        followed.add(target)
        return None

    def visit(entry: os.DirEntry[str] | Path, root: Path) -> Iterator[File | Skip]:
        location = os.fspath(entry)
        try:
            if entry is not root and entry.is_symlink() and (why := refusal(Path(entry), root)):
                yield Skip(path_text(location), why)
            elif entry.is_dir():
                start = len(str(root))
                for child in sorted(os.scandir(location), key=os.fspath):
                    inner = child.path[start:].lstrip(os.sep)
                    unwanted = any(fnmatch(child.name, p) or fnmatch(inner, p) for p in patterns)
                    if not (unwanted or child.name.startswith(_HIDDEN) or child.path in stops):
                        yield from visit(child, root)
            elif not entry.is_file():
                yield Skip(path_text(location), "not a regular file")
            elif kind := file_format(entry.name):
                stat = entry.stat()
                yield File(location, kind, f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}")
            else:
                suffix = path_text(_suffix(entry.name))
                yield Skip(path_text(location), f"not a format that we read (.{suffix})")
        except FileNotFoundError:
            yield Skip(path_text(location), "a link to nothing")
        except OSError as error:
            loop = error.errno == errno.ELOOP
            reason = "a link loop" if loop else str(error.strerror).lower()
            yield Skip(path_text(location), reason, failed=not loop)

    for root in roots:
        yield from visit(root, root)


def _suffix(name: str) -> str:
    stem, _, suffix = name.lower().removesuffix(".gz").rpartition(".")
    return suffix if stem else ""


def file_format(name: str) -> str | None:
    # README.Debian and the like are text, whatever follows the dot.
    is_note = name.startswith(("README.", "NEWS.", "changelog."))
    return FORMATS.get(_suffix(name)) or ("text" if is_note else None)
