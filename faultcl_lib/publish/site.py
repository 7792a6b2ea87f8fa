"""Compiling executed pages into HTML with Jupyter Book."""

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
from nbformat import NotebookNode, v4

from faultcl_lib.errors import FaultclError
from faultcl_lib.outputs import OutputFolder
from faultcl_lib.publish.links import Page, linked, relinked, texts, unlinked
from faultcl_lib.publish.pages import COMPANIONS, companion, tagged
from faultcl_lib.storage import book_sources, cache_folder, digest, files_digest

_JUPYTER_BOOK = "from jupyter_book.cli.main import main; main()"


def _fold(cell: NotebookNode, tag: str, word: str) -> None:
    cell.metadata.tags.append(tag)
    prompts = {"code_prompt_show": f"Show {word}", "code_prompt_hide": f"Hide {word}"}
    cell.metadata["mystnb"] = prompts


def _for_the_web(name: str, executed: NotebookNode) -> NotebookNode:
    """Fold the solutions and the drawing code, and leave out what is no part of the argument."""
    notebook = nbformat.from_dict(executed)
    cells, notebook.cells = notebook.cells, []
    for cell in cells:
        if tagged(cell, "check"):
            continue
        if cell.cell_type == "markdown" and tagged(cell, "solution"):
            # Only code cells fold, so an explanation joins the outputs of the solution above it.
            explanation = v4.new_output("display_data", {"text/markdown": cell.source})
            notebook.cells[-1].outputs.append(explanation)
            continue
        notebook.cells.append(cell)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            cell.metadata.setdefault("tags", [])
            if tagged(cell, "solution"):
                _fold(cell, "hide-cell", "solution")
            elif tagged(cell, "prose") or name.startswith("book/"):
                cell.metadata.tags.append("remove-input")
            elif tagged(cell, "figure"):
                _fold(cell, "hide-input", "code")
            elif "= Chapter(" in cell.source:
                _fold(cell, "hide-input", "imports")
    if name.startswith("notebooks/"):
        seconds = notebook.metadata["faultcl"]["seconds"]
        note = f"*Run time in this build: {seconds:.0f} s, with runs shared between chapters.*"
        notebook.cells[0].source += f"\n\n{note}"
    return notebook


def _stage(folder: Path, pages: Mapping[str, Page], config: Any, toc: Any) -> None:
    shutil.copytree(book_sources() / "book" / "_static", folder / "_static")
    (folder / "_config.yml").write_text(yaml.safe_dump(config), "utf-8")
    (folder / "_toc.yml").write_text(yaml.safe_dump(toc), "utf-8")

    def address(name: str, anchor: str) -> str | None:
        if name not in pages:
            return None
        ending = "md" if isinstance(pages[name], str) else "ipynb"
        return f"../{name}.{ending}" + (f"#{anchor}" if anchor else "")

    for name in pages:
        page = relinked(name, pages[name], address)
        (folder / name).parent.mkdir(exist_ok=True)
        if isinstance(page, str):
            (folder / f"{name}.md").write_text(page, "utf-8")
        else:
            nbformat.write(_for_the_web(name, page), folder / f"{name}.ipynb")


def compile_site(
    pages: Mapping[str, Page], toc: Any, html: Path, notice: str = "", strict: bool = True
) -> None:
    """Build notebooks and Markdown pages into ``html``, which changes only if all goes well.

    A link to a page that is not among them becomes plain text. ``notice`` stands at the top of
    every page, and ``strict`` makes an error of every warning.
    """
    config = yaml.safe_load((book_sources() / "_config.yml").read_text("utf-8"))
    if notice:
        config["sphinx"]["config"]["html_theme_options"]["announcement"] = escape(notice)
    style = [*(book_sources() / "book" / "_static").iterdir(), *Path(__file__).parent.glob("*.py")]
    key = digest([pages, toc, config, files_digest(style)])
    with FileLock(cache_folder("pages") / f"{digest(str(html.resolve()))}.lock"):
        target = OutputFolder(html)
        if target.holds(key):
            return
        html.resolve().parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=html.resolve().parent) as scratch:
            _stage(Path(scratch), pages, config, toc)
            command = [sys.executable, "-c", _JUPYTER_BOOK, "build", "-q", "--all", scratch]
            if strict:
                command += ["-W", "-n", "--keep-going"]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode:
                raise FaultclError(f"Jupyter Book failed:\n{done.stderr[-4000:]}")
            built = Path(scratch, "_build", "html")
            for name, page in pages.items():
                if not isinstance(page, str):  # what the download button gives
                    nbformat.write(unlinked(page), built / "_sources" / f"{name}.ipynb")
            target.replace_with(built, key)


def compile_page(name: str, page: Page, html: Path) -> None:
    """Build one page, with the glossary and the primers that it links to."""
    wanted = {target for text in texts(page) for target, _ in linked(name, text)}
    wanted.add("book/glossary")
    others = [other for other in COMPANIONS if other in wanted and other != name]
    pages = {name: page} | {other: companion(other) for other in others}
    toc = {"format": "jb-book", "root": name, "chapters": [{"file": other} for other in others]}
    compile_site(pages, toc, html, strict=False)
