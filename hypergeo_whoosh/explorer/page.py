"""Join the front end's files and some data into one page that needs nothing else."""

import base64
import hashlib
import html
import json
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

_SCRIPTS = (
    *("dom", "address", "sheet", "colours", "shading", "paint", "lettering", "camera", "map"),
    *("widgets", "browsing", "searching"),
)


def render_page(data: dict[str, Any], *, live: bool) -> bytes:
    """Return the page. A `live` one asks the JSON API beside it; another holds all it shows."""
    names = (
        *_SCRIPTS,
        *(["live"] if live else ["wordlist", "ranking", "offline"]),
        "app",
        "controls",
    )
    script = "\n".join(_read(f"{name}.js") for name in names)
    style = _read("style.css")
    # Should a document's text ever become markup, it can still run nothing and reach nobody.
    policy = (
        f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    ) + ("; connect-src 'self'" if live else "")
    packed = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    page = Template(_read("page.html")).substitute(
        policy=policy,
        title=html.escape(data["title"]),
        style=style,
        script=script,
        data=packed.replace("<", r"\u003c"),  # Only "<" can end a script element.
    )
    return page.encode(errors="replace")


@cache
def _read(name: str) -> str:
    return (files("hypergeo_whoosh.explorer") / "static" / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
