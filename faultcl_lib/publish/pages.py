"""The book's executable pages: finding them, checking their parameters, and running them."""

import ast
import json
import time
from collections.abc import Mapping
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
from faultcl_lib.storage import (
    PACKAGE,
    book_sources,
    cache_folder,
    digest,
    files_digest,
    write_atomically,
)

_DRAWING = ("matplotlib", "seaborn", "pandas", "plotly", "papermill")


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


def _key(script: Path, parameters: Mapping[str, Any], resolved: str) -> str:
    """All that a page's outputs depend on."""
    book = book_sources() / "book"
    code = [
        path for path in PACKAGE.rglob("*.py") if "_sources" not in path.parts[len(PACKAGE.parts) :]
    ]
    files = files_digest([script, *code, *book.glob("results/*.json"), *book.glob("sweeps/*")])
    libraries = [versions(), *map(version, _DRAWING)]
    return digest([files, parameters, resolved, libraries, present_device()])


def execute(
    script: Path, parameters: Mapping[str, Any], resolved: str | None = None
) -> NotebookNode:
    """Run a page with papermill. With ``resolved``, which says what data it will find, a page
    that nothing has changed comes from the cache."""
    kept = resolved and cache_folder("pages") / f"{_key(script, parameters, resolved)}.ipynb"
    if kept and kept.exists():
        try:
            return nbformat.reads(kept.read_text("utf-8"), 4)
        except (ValueError, nbformat.ValidationError):
            pass  # damaged: run it again
    source, began = read_page(script), time.perf_counter()
    try:
        notebook = papermill.execute_notebook(
            source,
            None,
            dict(parameters),
            progress_bar=False,
            extra_arguments=["--log-level=ERROR"],
        )
    except papermill.PapermillExecutionError as error:
        raise FaultclError(
            f"{script.stem} failed in cell {error.exec_count}: {error.ename}: {error.evalue}"
        ) from None
    notebook.metadata.pop("papermill")
    notebook.metadata["faultcl"] = {"seconds": time.perf_counter() - began}
    if kept:
        write_atomically(kept, json.dumps(notebook).encode())
    return notebook


def student_copy(script: Path) -> NotebookNode:
    """A chapter without its solutions. Its checks are called and not shown."""
    notebook = read_page(script)
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "solution")]
    checks = [cell for cell in notebook.cells if tagged(cell, "check")]
    for number, cell in enumerate(checks, start=1):
        cell.source = (
            "from faultcl_lib.publish.exercises import check_exercise\n\n"
            f'check_exercise("{script.stem}", {number}, globals())'
        )
    return notebook


def write_student_notebooks(out: Path) -> list[Path]:
    """Write every chapter's student copy into ``out``, never over one that is there."""
    targets = {out / f"{name}.ipynb": script for name, script in chapters().items()}
    if taken := [path.name for path in targets if path.exists()]:
        raise FaultclError(
            f"{out} already has {taken[0]}, perhaps with work in it. Choose another."
        )
    for path, script in targets.items():
        write_atomically(path, nbformat.writes(student_copy(script)).encode())
    return list(targets)
