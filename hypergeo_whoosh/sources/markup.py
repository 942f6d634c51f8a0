"""The title, main text and headings of an HTML page."""

import re
from functools import partial
from itertools import count
from typing import Any

from hypergeo_whoosh.errors import require
from hypergeo_whoosh.sources.outlines import MARK, Page, mark

_MENUS = ["nav", "[role=navigation]", ".navheader", ".navfooter", ".headerlink", ".viewcode-link"]
_PADDING = "\ufeff"

# Manuals give each function or setting a <dt> with an id, which serves as its heading.
_HEADING = re.compile(r"(?i)<(h[1-6](?=[\s>])|dt(?=\s(?:[^<>]*\s)?id=))([^<>]*)>")
_BANNERS = 3  # A page's own <h1> may follow its site's.
_RAW_TEXT_TAG = re.compile(r"(?i)<(script|style|title|textarea|iframe)\b[^<>]*>")
_BULLETS = re.compile(r"(?i)<(/?)ul(?=[\s>])")
_ITEM = re.compile(r"(?is)<li[\s>].*?(?=</?(?:li|ul|ol)[\s>]|\Z)")
_LINK = re.compile(r"(?is)<a\s[^<>]*href.*?(?:</a>|\Z)")
_SECTION_ID = re.compile(r'(<(?:section|h[1-6]|dt|div class="section")\s(?:[^<>]*\s)?)id=')
_LONE_CHARACTER = re.compile(r">\s*(?:[\u0800-\ud7ff\uf900-\U0003ffff]|&#?\w+;)(?=\s*<)")
_BLOCK = re.compile(r"(?i)<(/?)(?:summary|legend|figure|figcaption|dialog|menu|search)(?=[\s>])")
_PERMALINK = re.compile(r">(?:[#¶§🔗]|&para;)</a>")
# Elements that a browser draws as a box of their own, custom ones among them.
_BOX = re.compile(
    r"(?i)</?(?:img|input|button|label|select|textarea|output|svg|video|audio|iframe|object|time"
    r"|aside|nav|footer|rt|math|\w++-[\w-]++)(?:[\s/][^<>]*+)?>"
)
# One link after another, or an element that starts a new word: <b>Tents</b><b>Stoves</b>.
_NEIGHBOUR = re.compile(r"</(?:a>(?=<a\s)|(?<=[a-z0-9]</)\w++>(?=<\w[^<>]*+>[A-Z][a-z]))")


def read_html(source: str, main_only: bool = True) -> Page:
    numbers = count()
    source = _HEADING.sub(
        lambda tag: f"<{tag[1]} data-mark={(n := next(numbers))}{tag[2]}>{mark(n)}", source
    )
    source = _separate_neighbours(_protect_prose(_PERMALINK.sub("></a>", source)))
    tree = require("resiliparse.parse.html", "files").HTMLTree.parse(source)
    library = require("resiliparse.extract.html2text", "files")
    extract = partial(library.extract_plain_text, tree, list_bullets=False, alt_texts=False)
    text = main_only and extract(main_content=True, skip_elements=[*_MENUS, "[data-menu]"])
    # A page that is all links, such as a table of contents, has no main text to pick out.
    text = text if text and MARK.sub("", text).strip() else extract(skip_elements=_MENUS)
    find = tree.document.query_selector
    title = _title(
        tree.title or "", *(h.text for h in tree.document.query_selector_all("h1")[:_BANNERS])
    )
    link = find("link[rel=canonical][href^=http]")
    # Without the slice, each step of a loop would take as long as the whole list.
    headings = tree.document.query_selector_all("[data-mark]")[:]
    anchors = {int(n): (_anchor(h), "") for h in headings if (n := h["data-mark"]).isdecimal()}
    return Page(title, text.replace(_PADDING, ""), anchors, link["href"] if link else "")


def _title(*texts: str) -> str:
    """Choose between <title> and <h1>. Many sites make the first of the second and their name."""
    title, *headings = (" ".join(MARK.sub("", t).replace(_PADDING, "").split()) for t in texts)
    for heading in headings:
        if not title or title.startswith(tuple(f"{heading} {dash} " for dash in "—–-|·")):
            return heading
    return title


def _anchor(heading: Any) -> str:
    """Return the id of a heading, of an anchor in or before it, or of the section that it opens."""
    if found := _id(heading) or _id(heading.query_selector("[id], a[name]")):
        return found
    node = heading
    for _ in range(5):  # DocBook wraps a heading in three elements inside its section.
        before = node.prev_element
        while before and not before.text.strip():
            if found := _id(before) or _id(before.query_selector("a[id], a[name]")):
                return found
            before = before.prev_element
        node = node.parent
        if before or not node or node.tag in ("body", "html"):
            break
        if found := _id(node):
            return found
    return ""


def _id(node: Any) -> str:
    if not node:
        return ""
    name = node.getattr("name") if node.tag == "a" else ""
    return node.getattr("id") or node.getattr("data-id") or name or ""


def _separate_neighbours(source: str) -> str:
    """Part what a browser shows apart, but the extractor would run together."""
    source = _BLOCK.sub(r"<\1div", source)
    source = _BOX.sub(_space_outside, source)
    return _NEIGHBOUR.sub(r"\g<0> ", source)


def _space_outside(tag: re.Match[str]) -> str:
    if not tag[0].startswith("</"):
        return f" {tag[0]}"
    return tag[0] + " " * tag.string[tag.end() : tag.end() + 1].isalnum()


def _protect_prose(source: str) -> str:
    """Disguise what the extractor would wrongly drop. Editing its tree takes quadratic time."""
    # XHTML's <script/>, or a <title> that Markdown only mentions, would swallow the rest.
    closed = set(re.findall(r"</(\w+)", source.lower()))
    source = _RAW_TEXT_TAG.sub(
        lambda tag: tag[0] if tag[1].lower() in closed and not tag[0].endswith("/>") else "", source
    )
    # It drops a whole <ul> that has a few links or stands near the top. We judge each item.
    source = _BULLETS.sub(r"<\1ol", _ITEM.sub(_mark_menu_item, source))
    # It goes by ids, and a section's id repeats its heading, which may be "Related work".
    source = _SECTION_ID.sub(r"\1data-id=", source)
    # It takes one character between tags for an icon, though it may be a Chinese word or a dash.
    return _LONE_CHARACTER.sub(rf"\g<0>{_PADDING}", source)


def _mark_menu_item(item: re.Match[str]) -> str:
    is_menu = 5 * _letters(_LINK.sub("", item[0])) < _letters(item[0])
    return re.sub(r"(?i)<a\s", "<a data-menu ", item[0]) if is_menu else item[0]


def _letters(html: str) -> int:
    return len(re.sub(r"<[^<>]*>|\s+", "", MARK.sub("", html)))
