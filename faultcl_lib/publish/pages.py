"""The book's executable pages: finding them, checking their parameters, and running them."""

import ast
import json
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

from faultcl_lib.data.catalogue import fingerprint
from faultcl_lib.errors import FaultclError, require, unknown
from faultcl_lib.experiments.cache import versions
from faultcl_lib.experiments.run import ratios
from faultcl_lib.experiments.settings import Settings, make_settings, present_device, validated
from faultcl_lib.outputs import SEAL
from faultcl_lib.storage import (
    PACKAGE,
    book_sources,
    cache_folder,
    digest,
    files_digest,
    write_atomically,
)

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


def declared(notebook: NotebookNode) -> dict[str, Any]:
    """The names and defaults in a notebook's parameters cell."""
    cells = [cell for cell in notebook.cells if tagged(cell, "parameters")]
    lines = [line for cell in cells for line in ast.parse(cell.source).body]
    assignments = [line for line in lines if isinstance(line, ast.Assign)]
    return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in assignments}


def check_parameters(script: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """Typed parameters for papermill. A setting that the chapter lacks joins ``settings``."""
    own, values = declared(jupytext.read(script)), dict(given)
    for name in values:
        require("parameter", name, {*own, *Settings.model_fields} - {"method", "settings"})
    checked: dict[str, Any] = {}
    if "snr_db" in values:
        typed = str(values.pop("snr_db")).strip("[]()").split(",")
        checked["snr_db"] = [int(db) if db.is_integer() else db for db in ratios(typed).values()]
    typed_values = validated(Settings, values).model_dump(mode="json", exclude_unset=True)
    if (dataset := typed_values.get("dataset", "auto")) not in ("auto", "real"):
        make_settings("spectral", **{"classifier": "head"} | typed_values)
        if Path(dataset).exists() and fingerprint(dataset):
            typed_values["dataset"] = str(Path(dataset).absolute())
    checked |= {name: value for name, value in typed_values.items() if name in own}
    others = {name: value for name, value in typed_values.items() if name not in own}
    return checked | ({"settings": others} if others else {})


def _inputs() -> str:
    """A checksum of the code and the published runs that a kernel started now would read."""
    book = book_sources() / "book"
    code = [path for path in PACKAGE.rglob("*.py") if PACKAGE / "_sources" not in path.parents]
    return files_digest([*code, *book.glob("results/*.json"), *book.glob("sweeps/*")])


_INPUTS_AT_IMPORT = _inputs()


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
    if resolved is None or _inputs() != _INPUTS_AT_IMPORT:
        return _run(script.stem, source, parameters)
    cells = [(cell.cell_type, cell.source, cell.metadata) for cell in source.cells]
    libraries = [versions(), *map(version, _DRAWING)]
    key = digest([cells, _INPUTS_AT_IMPORT, parameters, resolved, libraries, present_device()])
    kept = cache_folder("pages") / f"{key}.ipynb"
    with suppress(FileNotFoundError, ValueError, nbformat.ValidationError):
        return nbformat.reads(kept.read_text("utf-8"), 4)
    notebook = _run(script.stem, source, parameters)
    if _inputs() == _INPUTS_AT_IMPORT:  # or the kernel may have run other code than the key's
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
