"""The whole book, or one chapter with other parameters."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import joblib
import yaml
from nbformat import NotebookNode
from tqdm import tqdm

from faultcl_lib.errors import require
from faultcl_lib.experiments.provenance import provenance
from faultcl_lib.experiments.settings import typed
from faultcl_lib.outputs import STAMP, OutputFile, OutputFolder
from faultcl_lib.publish.availability import BOOK_DATASETS, SIMULATED_NOTICE, resolve_dataset
from faultcl_lib.publish.links import unlinked
from faultcl_lib.publish.pages import execute, find_chapter, sealed
from faultcl_lib.publish.parameters import check_parameters
from faultcl_lib.publish.site import compile_page, compile_site
from faultcl_lib.storage import book_sources

_MOST_AT_ONCE = 4  # each kernel takes up to a gigabyte


def _status(executed: Mapping[str, NotebookNode], data: str, profile: str) -> str:
    made_by = provenance()
    times = {name: page.metadata["faultcl"]["seconds"] for name, page in executed.items()}
    return "\n".join(
        [
            "# Status of this build\n",
            f"Every page ran without error, on {data} data with the {profile} profile.",
            f"Machine: {made_by['hardware']}. A page that makes a run first pays for it; the",
            "others read it from the cache.\n",
            "| Page | Seconds |\n|---|---:|",
            *(f"| {{doc}}`/{name}` | {seconds:.0f} |" for name, seconds in times.items()),
            "\n| Package | Version |\n|---|---|",
            *(f"| {name} | {version} |" for name, version in made_by["versions"].items()),
        ]
    )


def build_book(
    data: str = "auto", profile: str = "quick", out: str | os.PathLike[str] = "_build"
) -> Path:
    """Run every page and compile ``out/html``. Returns the path of its front page.

    ``data`` is ``real``, ``simulated``, or ``auto`` for real recordings if they can be had.
    """
    require("data", data, ["auto", "real", "simulated"])
    typed({"profile": profile})
    html = Path(out).absolute() / "html"
    OutputFolder(html)  # refused now, if at all, and not after the work
    if any(resolve_dataset(data, name) == "simulated" for name in BOOK_DATASETS):
        data = "simulated"
    found = "simulated" if data == "simulated" else "real"
    print(f"Building the {profile} book on {found} data.", file=sys.stderr)

    root = book_sources()
    toc = yaml.safe_load((root / "_toc.yml").read_text("utf-8"))
    names = [toc["root"], *(page["file"] for part in toc["parts"] for page in part["chapters"])]
    scripts = [name for name in names if (root / f"{name}.py").exists()]
    changes = {"dataset": "simulated"} if data == "simulated" else {}
    changes |= {"profile": profile} if profile != "quick" else {}

    def run_page(name: str) -> tuple[str, NotebookNode]:
        parameters = changes if name.startswith("notebooks/") else {}
        return name, execute(root / f"{name}.py", parameters, found)

    # Neighbours share runs, and side by side they would wait for each other.
    order = [name for start in range(3) for name in scripts[start::3]]
    at_once = 1 if profile == "paper" else min(_MOST_AT_ONCE, joblib.cpu_count())
    pool = joblib.Parallel(
        at_once, "threading", return_as="generator_unordered", pre_dispatch="n_jobs"
    )
    done = dict(tqdm(pool(map(joblib.delayed(run_page), order)), "pages", len(order), unit="page"))
    executed = {name: done[name] for name in scripts}
    pages = {**executed, "book/status": _status(executed, found, profile)}
    pages |= {name: (root / f"{name}.md").read_text("utf-8") for name in names if name not in pages}
    compile_site(pages, toc, html, SIMULATED_NOTICE if found == "simulated" else "")
    return html / "index.html"


def _left_unsealed(notebook: Path, text: str) -> bool:
    """Whether this is an untouched notebook of release 0.1, which wrote it before its page."""
    stamp = notebook.with_suffix("") / STAMP
    if not stamp.exists() or stamp.read_text("utf-8").startswith("{"):
        return False
    return '"faultcl"' in text and notebook.stat().st_mtime <= stamp.stat().st_mtime


def run_chapter(
    chapter: str,
    parameters: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] = "_build/runs",
) -> tuple[Path, Path]:
    """Run one chapter. Returns the executed notebook and its web page, both under ``out``."""
    script = find_chapter(chapter)
    checked = check_parameters(script, parameters or {})
    html = Path(out).absolute() / script.stem
    OutputFolder(html)  # refused now, if at all, and not after the work
    path = html.with_suffix(".ipynb")
    file = OutputFile(path, "executed notebook", lambda text: _left_unsealed(path, text))
    notebook, name = execute(script, checked), f"notebooks/{script.stem}"
    file.write(sealed(unlinked(notebook)))
    compile_page(name, notebook, html)
    return path, html / f"{name}.html"
