"""A Sphinx extension that keeps formulas and folded code out of the search index.

``book/_static/faultcl.js`` keeps them out of the excerpts under the results.
"""

from docutils import nodes
from myst_nb.sphinx_ import HideCodeCellNode
from sphinx.application import Sphinx
from sphinx.builders.html import StandaloneHTMLBuilder


def _unreadable(node: nodes.Node) -> bool:
    return isinstance(node, nodes.math | nodes.math_block | HideCodeCellNode)


class Builder(StandaloneHTMLBuilder):
    def index_page(self, pagename: str, doctree: nodes.document, title: str) -> None:
        readable = doctree.deepcopy()
        for node in list(readable.findall(_unreadable)):
            node.parent.remove(node)
        super().index_page(pagename, readable, title)


def setup(app: Sphinx) -> None:
    app.add_builder(Builder, override=True)
