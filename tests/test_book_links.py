"""Links between pages, read from the sources."""

import re

import pytest

from faultcl_lib.publish.links import headings, linked, texts
from faultcl_lib.publish.pages import read_page
from faultcl_lib.storage import book_sources


def prose(path):
    if path.suffix == ".md":
        return path.read_text("utf-8")
    return "\n".join(texts(read_page(path)))


PAGES = {
    f"{path.parent.name}/{path.stem}": prose(path)
    for pattern in ("book/*.md", "book/*.py", "notebooks/*.py")
    for path in sorted(book_sources().glob(pattern))
} | {"book/status": ""}


@pytest.mark.parametrize("name", PAGES)
def test_every_link_leads_to_a_page_and_a_heading(name):
    within = [(name, anchor) for anchor in re.findall(r"\]\(#([^)]*)\)", PAGES[name])]
    dead = [
        f"{page}#{anchor}"
        for page, anchor in linked(name, PAGES[name]) + within
        if page not in PAGES or (anchor and anchor not in headings(PAGES[page]))
    ]
    assert dead == []
