"""The book's executable pages: finding them and running them."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jupytext
import nbformat
import papermill
from nbformat import NotebookNode

from faultcl_lib.checksum import code_checksum
from faultcl_lib.errors import FaultclError, unknown
from faultcl_lib.experiments import cache
from faultcl_lib.experiments.settings import present_device
from faultcl_lib.outputs import SEAL
from faultcl_lib.storage import book_sources, cache_folder, digest, files_digest, write_atomically

# What a reader of one chapter needs beside it
COMPANIONS = ("book/primer_bearings", "book/primer_learning", "book/glossary")
_DRAWING = ("matplotlib", "seaborn", "pandas", "papermill")


def chapters() -> dict[str, Path]:
    """The chapters' scripts by name, such as ``05_mcil``."""
    return {path.stem: path for path in sorted((book_sources() / "notebooks").glob("*.py"))}


def find_chapter(name: str) -> Path:
    """A chapter by its whole name, its number or its word: ``05_mcil``, ``5`` or ``mcil``."""
    known = chapters()
    for stem, path in known.items():
        number, word = stem.split("_", 1)
        if Path(name).stem in (stem, number, str(int(number)), word):
            return path
    raise unknown("chapter", name, known)


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def read_page(script: Path) -> NotebookNode:
    """A script as a notebook, without the wrong answers that only the tests use."""
    notebook = jupytext.read(script)
    notebook.metadata.pop("jupytext", None)
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "wrong")]
    return notebook


def _inputs() -> str:
    """A checksum of the library's code as it was imported, and of the published runs."""
    book = book_sources() / "book"
    return code_checksum() + files_digest([*book.glob("results/*.json"), *book.glob("sweeps/*")])


def _run(name: str, source: NotebookNode, parameters: Mapping[str, Any]) -> NotebookNode:
    began = time.perf_counter()
    try:
        notebook = papermill.execute_notebook(
            source,
            None,
            dict(parameters),
            progress_bar=False,
            extra_arguments=["--log-level=CRITICAL"],
        )
    except papermill.PapermillExecutionError as error:
        if error.ename == FaultclError.__name__:
            raise FaultclError(f"{name}: {error.evalue}") from None
        raise FaultclError(
            f"{name} failed in cell {error.exec_count}: {error.ename}: {error.evalue}"
        ) from None
    notebook.metadata.pop("papermill")
    notebook.metadata["faultcl"] = {"seconds": time.perf_counter() - began}
    return notebook


def execute(
    script: Path, parameters: Mapping[str, Any], resolved: str | None = None
) -> NotebookNode:
    """Run a page with papermill. With ``resolved``, which says what data it will find, a page
    that nothing has changed comes from the cache."""
    source = read_page(script)
    if resolved is None:
        return _run(script.stem, source, parameters)
    cells = [(cell.cell_type, cell.source, cell.metadata) for cell in source.cells]
    inputs, libraries = _inputs(), [cache.versions(), *map(version, _DRAWING)]
    key = digest([cells, inputs, parameters, resolved, libraries, present_device()])
    kept = cache_folder("pages") / f"{key}.ipynb"
    with suppress(OSError, ValueError, nbformat.ValidationError):  # missing or damaged
        os.utime(kept)  # the cache drops what has been unused for longest
        return nbformat.reads(kept.read_text("utf-8"), 4)
    notebook = _run(script.stem, source, parameters)
    if _inputs() == inputs:  # or the kernel may have run other code than the key's
        write_atomically(kept, json.dumps(notebook).encode())
    return notebook


def companion(name: str) -> NotebookNode | str:
    """One of `COMPANIONS`: its Markdown, or its notebook with outputs."""
    script = book_sources() / f"{name}.py"
    if script.exists():
        return execute(script, {}, "simulated")
    return script.with_suffix(".md").read_text("utf-8")


def sealed(notebook: NotebookNode) -> str:
    """A notebook's text for an `OutputFile`, which can then tell whether it has been edited."""
    notebook.metadata.setdefault("faultcl", {})["seal"] = SEAL
    return nbformat.writes(notebook)
