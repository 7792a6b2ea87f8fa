"""Compiling executed pages into HTML with Jupyter Book."""

import copy
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import nbformat
import yaml
from filelock import FileLock
from nbformat import NotebookNode
from plotly.offline import get_plotlyjs

from faultcl_lib.errors import FaultclError
from faultcl_lib.publish.display import PLOTLY_SCRIPT
from faultcl_lib.publish.pages import tagged
from faultcl_lib.storage import book_sources, digest, files_digest

_STAMP = ".faultcl"
_JUPYTER_BOOK = "from jupyter_book.cli.main import main; main()"


def check_target(html: Path) -> None:
    """Refuse to replace a folder that is not an earlier build."""
    if html.exists() and any(html.iterdir()) and not (html / _STAMP).exists():
        raise FaultclError(f"{html} holds files that faultcl did not write. Choose another --out.")


def _for_the_web(name: str, notebook: NotebookNode) -> NotebookNode:
    """Fold the solutions and the drawing code, and hide what is no part of the argument."""
    notebook = copy.deepcopy(notebook)
    prompts = {"solution": ("hide-cell", "solution"), "figure": ("hide-input", "code")}
    for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
        tags = cell.metadata.setdefault("tags", [])
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for kind, (fold, word) in prompts.items():
            if tagged(cell, kind):
                tags.append(fold)
                cell.metadata["mystnb"] = {
                    "code_prompt_show": f"Show {word}",
                    "code_prompt_hide": f"Hide {word}",
                }
        if tagged(cell, "check"):
            tags.append("remove-cell")
        if tagged(cell, "prose") or name.startswith("book/"):
            tags.append("remove-input")
    if name.startswith("notebooks/"):
        seconds = notebook.metadata["faultcl"]["seconds"]
        notebook.cells[
            0
        ].source += (
            f"\n\n*Run time in this build: {seconds:.0f} s, with runs shared between chapters.*"
        )
    return notebook


def _stage(folder: Path, pages: Mapping[str, NotebookNode | str], config: Any, toc: Any) -> None:
    shutil.copytree(book_sources() / "book" / "_static", folder / "_static")
    (folder / PLOTLY_SCRIPT).write_text(get_plotlyjs(), "utf-8")
    (folder / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
    (folder / "_toc.yml").write_text(yaml.safe_dump(toc), "utf-8")
    for name, page in pages.items():
        (folder / name).parent.mkdir(exist_ok=True)
        if isinstance(page, str):
            (folder / f"{name}.md").write_text(page, "utf-8")
        else:
            nbformat.write(_for_the_web(name, page), folder / f"{name}.ipynb")


def compile_site(
    pages: Mapping[str, NotebookNode | str], toc: Any, html: Path, notice: str = ""
) -> None:
    """Build notebooks and Markdown pages into ``html``, which changes only if all goes well.

    ``notice`` stands at the top of every page. In a site of several pages, warnings are errors.
    """
    config = yaml.safe_load((book_sources() / "_config.yml").read_text("utf-8"))
    if notice:
        config["sphinx"]["config"]["html_theme_options"]["announcement"] = escape(notice)
    style = files_digest([*(book_sources() / "book" / "_static").iterdir(), Path(__file__)])
    stamp = digest([pages, toc, config, style])
    html.parent.mkdir(parents=True, exist_ok=True)
    with (
        FileLock(html.parent / ".html.lock"),
        tempfile.TemporaryDirectory(dir=html.parent) as scratch,
    ):
        check_target(html)
        whole = all((html / f"{name}.html").exists() for name in pages)
        if whole and (html / _STAMP).read_text() == stamp:
            return
        _stage(source := Path(scratch), pages, config, toc)
        strict = ["-W", "-n", "--keep-going"] * (len(pages) > 1)
        command = [sys.executable, "-c", _JUPYTER_BOOK, "build", "-q", "--all", *strict, scratch]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise FaultclError(f"Jupyter Book failed:\n{done.stderr[-4000:]}")
        built = source / "_build" / "html"
        (built / _STAMP).write_text(stamp)
        if html.exists():
            html.rename(source / "previous")
        built.rename(html)
