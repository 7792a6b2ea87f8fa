"""The handout for a class: the chapters without their solutions, the primers and the glossary."""

import posixpath
import re
from pathlib import Path

from nbformat import NotebookNode, v4

from faultcl_lib.outputs import OutputFile
from faultcl_lib.publish.links import headings, relinked, texts
from faultcl_lib.publish.pages import COMPANIONS, chapters, companion, read_page, sealed, tagged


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
    for cell in notebook.cells:
        if tagged(cell, "prose") or tagged(cell, "figure"):
            cell.metadata["jupyter"] = {"source_hidden": True}
    return notebook


def _companion_copy(name: str) -> NotebookNode:
    """A primer or the glossary, ready to read without running it."""
    page = companion(name)
    if isinstance(page, str):
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        page = page.replace("](#", f"]({posixpath.basename(name)}.md#")  # for `address` to adapt
        sections = re.split(r"\n(?=## )", page)
        cells = [v4.new_markdown_cell(section.strip()) for section in sections]
        return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    for cell in page.cells:
        if cell.cell_type == "code":
            cell.metadata["jupyter"] = {"source_hidden": True}
    page.cells[0].source += "\n\n*Run all cells to make the sliders and the sounds work.*"
    return page


def _meanings() -> dict[str, str]:
    """The glossary's definitions in plain text, by term."""
    glossary = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", str(companion("book/glossary")))
    entries = re.findall(r"^## (.+)\n([^#]+)", re.sub(r'[*`$"]', "", glossary), re.MULTILINE)
    return {term: " ".join(meaning.split()) for term, meaning in entries}


def write_student_notebooks(out: Path) -> list[Path]:
    """Write the handout into ``out``, never over a notebook that someone has worked in."""
    scripts = {f"notebooks/{stem}": script for stem, script in chapters().items()}
    files = {
        name: OutputFile(out / f"{posixpath.basename(name)}.ipynb", "student notebook")
        for name in [*scripts, *COMPANIONS]
    }
    notebooks = {name: student_copy(script) for name, script in scripts.items()}
    notebooks |= {name: _companion_copy(name) for name in COMPANIONS}
    anchors = {name: headings("\n".join(texts(page))) for name, page in notebooks.items()}
    meanings = _meanings()

    def address(name: str, anchor: str) -> str | None:
        """In Jupyter, a heading's anchor is its own text with dashes for spaces."""
        if name not in notebooks:
            return None
        if anchor not in anchors[name]:
            return files[name].path.name
        heading = anchors[name][anchor]
        link = f"{files[name].path.name}#{heading.replace(' ', '-')}"
        # JupyterLab scrolls only in a notebook that is open already, so a term has a tooltip too.
        return f'{link} "{meanings.get(heading, heading)}"' if name == "book/glossary" else link

    for name, file in files.items():
        file.write(sealed(relinked(name, notebooks[name], address)))
    return [file.path for file in files.values()]
