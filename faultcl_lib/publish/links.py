"""Links between pages, and what becomes of them where only some pages are at hand.

A page is named by its path without the ending, as in ``book/glossary``.
"""

import copy
import posixpath
import re
from collections.abc import Callable
from typing import Any

from myst_parser.mdit_to_docutils.base import default_slugify
from nbformat import NotebookNode

_LINK = re.compile(r"\[([^\[\]]*)\]\(([\w./-]+)\.(?:md|ipynb)(?:#([^)\s]*))?\)")
_HEADING = re.compile(r"^#{1,3} (.+)$", re.MULTILINE)
Page = NotebookNode | str  # a notebook, or Markdown
# From a page's name and an anchor in it to the new address, or to None for no link.
Address = Callable[[str, str], str | None]


def headings(text: str) -> dict[str, str]:
    """The headings of some Markdown, by the anchors that the book gives them.

    >>> headings("## Blocked split")
    {'blocked-split': 'Blocked split'}
    """
    return {default_slugify(title): title for title in _HEADING.findall(text)}


def _target(name: str, link: re.Match[str]) -> tuple[str, str]:
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), link[2])), link[3] or ""


def linked(name: str, text: str) -> list[tuple[str, str]]:
    """The page and the anchor of each link in ``text``, which stands on the page ``name``."""
    return [_target(name, link) for link in _LINK.finditer(text)]


def texts(page: Page) -> list[str]:
    """A page's Markdown, without what its code shows."""
    if isinstance(page, str):
        return [page]
    return [cell.source for cell in page.cells if cell.cell_type == "markdown"]


def relinked(name: str, page: Page, address: Address) -> Any:
    """A copy of the page ``name`` in which links to other pages lead to ``address``."""

    def replace(link: re.Match[str]) -> str:
        new = address(*_target(name, link))
        return f"[{link[1]}]({new})" if new else link[1]

    if isinstance(page, str):
        return _LINK.sub(replace, page)
    page = copy.deepcopy(page)
    for cell in page.cells:
        if cell.cell_type == "markdown":
            cell.source = _LINK.sub(replace, cell.source)
        else:  # running the code again would bring the old address back, so it keeps the text
            cell.source = _LINK.sub(r"\1", cell.source)
        for output in cell.get("outputs", []):
            if "text/markdown" in output.get("data", {}):
                output.data["text/markdown"] = _LINK.sub(replace, output.data["text/markdown"])
    return page


def unlinked(notebook: NotebookNode) -> NotebookNode:
    """A copy for use by itself, in which links to other pages are plain text."""
    return relinked("", notebook, lambda name, anchor: None)
