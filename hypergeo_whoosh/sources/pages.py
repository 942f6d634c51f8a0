"""Files that are one document each: HTML, Markdown, Word, PDF and plain text."""

import re
import tomllib
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import PurePath
from typing import Any

from hypergeo_whoosh.decoding import decode
from hypergeo_whoosh.errors import require
from hypergeo_whoosh.sources.documents import Document, Skip, tidy
from hypergeo_whoosh.sources.files import File
from hypergeo_whoosh.sources.markup import read_html
from hypergeo_whoosh.sources.outlines import Page, unmark
from hypergeo_whoosh.sources.places import OUTLINE_FIELD
lazy from hypergeo_whoosh.sources.office import read_docx
lazy from hypergeo_whoosh.sources.pdf import read_pdf

_LONGEST_TITLE = 300
_UNDERLINED = re.compile(r"^(.*\w.*)\n[=*#]{4,} *$", re.MULTILINE)
_FRONT_MATTER = re.compile(r"(?ms)\A(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$")
_OWN_ID = re.compile(r"\s*\{:? *#([^\s{}]+)[^{}]*\}$")  # As in "## Cold starts {#cold}".


def read_page(file: File, encoding: str | None) -> Document | Skip:
    with file.open() as stream:
        if file.format in ("pdf", "docx"):
            page = read_pdf(stream) if file.format == "pdf" else read_docx(stream)
        else:
            source = tidy(decode(stream, encoding).read().removeprefix("\ufeff"))
            page = _text(source) if file.format == "text" else _marked_up(source, file.format)
    text, outline = unmark(page)
    if not text:
        return Skip(file.path, "no text; a scan needs OCR" if file.format == "pdf" else "no text")
    title = " ".join(tidy(page.title).split())[:_LONGEST_TITLE]
    title = title or tidy(PurePath(file.path.removesuffix(".gz")).stem)
    document = {"id": file.path, "title": title, "text": text, "path": file.path}
    return document | {n: v for n, v in [("url", page.url), (OUTLINE_FIELD, outline)] if v}


def _text(source: str) -> Page:
    heading = _UNDERLINED.search(source[:1000])
    return Page(heading[1] if heading else "", source)


def _marked_up(source: str, format: str) -> Page:
    settings, body = _split_front_matter(source)
    page = read_html(body) if format == "html" else read_html(_render(body), main_only=False)
    title = next((value for key, value in settings.items() if key.lower() == "title"), None)
    return page._replace(title=str(title)) if title and isinstance(title, str | int) else page


def _split_front_matter(source: str) -> tuple[dict[str, Any], str]:
    """Return a page's settings and the rest. What is not valid TOML or YAML stays text."""
    if front := _FRONT_MATTER.match(source):
        yaml = require("yaml", "files")
        with suppress(tomllib.TOMLDecodeError, yaml.YAMLError):
            if front[1] == "+++":
                return tomllib.loads(front[2]), source[front.end() :]
            # This loader makes only strings, so "No" and "1.10" stay as written.
            if isinstance(settings := yaml.load(front[2], yaml.BaseLoader) or {}, dict):
                return settings, source[front.end() :]
    return {}, source


def _render(markdown: str) -> str:
    """Return Markdown as HTML, with the ids that GitHub gives to headings."""
    parser = _markdown_parser()
    tokens, seen = parser.parse(markdown), Counter[str]()
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open" and inline.children:
            words = [t for t in inline.children if t.type in ("text", "code_inline")]
            if words and (own := _OWN_ID.search(words[-1].content)):
                words[-1].content, slug = words[-1].content[: own.start()], own[1]
            else:
                heading = "".join(token.content for token in words).strip().lower()
                slug = re.sub(r"[^\w -]", "", heading).replace(" ", "-")
            opening.attrSet("id", f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return parser.renderer.render(tokens, parser.options, {})


@cache
def _markdown_parser() -> Any:
    return require("markdown_it", "files").MarkdownIt().enable(["table", "strikethrough"])
