"""Handouts and rerun pages: their links work, and they replace nobody's work."""

import os
import re
import shutil
from urllib.parse import urlsplit

import nbformat
import pytest

from faultcl_lib.errors import FaultclError
from faultcl_lib.plots.style import looks
from faultcl_lib.publish import book, pages
from faultcl_lib.publish.display import literal
from faultcl_lib.publish.links import texts
from faultcl_lib.publish.pages import chapters, tagged


def edit(path):
    notebook = nbformat.read(path, 4)
    notebook.cells[-1].source += "\n# my answer"
    nbformat.write(notebook, path)
    return path.read_bytes()


@pytest.fixture
def no_kernel(monkeypatch):
    """Pages come back as they are, and compile to one file. Gives the names of those run."""
    ran = []

    def run(name, source, parameters):
        ran.append(name)
        source.metadata["faultcl"] = {"seconds": 0}
        return source

    monkeypatch.setattr(pages, "_run", run)
    monkeypatch.setattr(book, "compile_page", lambda *_: None)
    return ran


def test_a_handout_has_the_primers_and_working_links_but_no_answers(cli, tmp_path):
    assert cli("students", "--out", tmp_path).exit_code == 0
    notebooks = {path.name: nbformat.read(path, 4) for path in tmp_path.iterdir()}
    assert len(notebooks) == len(chapters()) + 3
    assert any(cell.get("outputs") for cell in notebooks["primer_bearings.ipynb"].cells)
    prose = {name: "\n".join(texts(notebook)) for name, notebook in notebooks.items()}
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^) ]*)", "\n".join(prose.values()))
    assert ("primer_bearings.ipynb", "") in links
    assert '(glossary.ipynb#window "A short piece' in prose["00_forgetting.ipynb"]
    for file, anchor in links:
        titles = re.findall(r"^#+ (.*)$", prose[file], re.MULTILINE)
        assert not anchor or anchor in [title.replace(" ", "-") for title in titles]
    for cell in (cell for notebook in notebooks.values() for cell in notebook.cells):
        assert not tagged(cell, "solution") and not tagged(cell, "wrong")
        assert "expect(" not in cell.source
        assert "](../" not in cell.source


def test_no_command_replaces_a_students_notebook(cli, tmp_path, no_kernel, fresh_cache):
    handout = tmp_path / "handout"
    assert cli("students", "--out", handout).exit_code == 0
    assert cli("students", "--out", handout).exit_code == 0
    work = edit(handout / "01_data.ipynb")
    for words in (["students"], ["run", 1], ["run", 0]):
        assert "not faultcl's own" in cli(*words, "--out", handout).stderr
    assert (handout / "01_data.ipynb").read_bytes() == work
    assert "01_data" not in no_kernel


def test_a_rerun_replaces_its_own_notebook_until_that_is_edited(tmp_path, no_kernel):
    for _ in range(2):
        notebook, _ = book.run_chapter("1", out=tmp_path)
    work = edit(notebook)
    with pytest.raises(FaultclError, match="has been edited"):
        book.run_chapter("1", out=tmp_path)
    assert notebook.read_bytes() == work


@pytest.mark.parametrize(("saved_at", "replaced"), [(1000, True), (3000, False)])
def test_an_unsealed_rerun_is_known_by_its_time(saved_at, replaced, cli, tmp_path, no_kernel):
    (tmp_path / "01_data").mkdir()
    (stamp := tmp_path / "01_data/.faultcl").write_text(64 * "a")
    (notebook := tmp_path / "01_data.ipynb").write_text('{"metadata": {"faultcl": {}}}')
    os.utime(stamp, (2000, 2000))
    os.utime(notebook, (saved_at, saved_at))
    assert (cli("run", 1, "--out", tmp_path).exit_code == 0) == replaced


@pytest.mark.parametrize(("words", "folder"), [(["book"], "html"), (["run", 1], "01_data")])
def test_a_folder_of_other_files_is_never_replaced(words, folder, cli, tmp_path, no_kernel):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "mine.txt").touch()
    assert "did not write" in cli(*words, "--out", tmp_path).stderr
    assert no_kernel == []


def test_a_page_is_cached_only_under_the_code_that_ran(monkeypatch, no_kernel, fresh_cache):
    script = chapters()["01_data"]
    # The code as it is before and after a run: edited during the first, then left alone.
    states = iter(["old", "new", "old", "old", "old", "new", "new"])
    monkeypatch.setattr(pages, "code_checksum", lambda: next(states))
    for runs_so_far in (1, 2, 2, 3):
        pages.execute(script, {}, "simulated")
        assert len(no_kernel) == runs_so_far


def test_a_rerun_on_a_users_folder_has_no_dead_link_and_keeps_added_files(plant, cli, tmp_path):
    shutil.move(plant / "inner", plant / "inner_[x](y)")
    words = ["run", 0, "-p", "dataset", plant, "-p", "profile", "tiny", "--out", tmp_path / "out"]
    assert cli(*words).exit_code == 0
    assert nbformat.read(tmp_path / "out/00_forgetting.ipynb", 4).cells[-1].execution_count
    site = tmp_path / "out/00_forgetting"
    page = (site / "notebooks/00_forgetting.html").read_text("utf-8")
    assert "your own recordings" in page
    assert "inner_[x](y)" in page
    assert 'href="../book/glossary.html#window"' in page
    for file in site.glob("[bn]*/*.html"):
        article = file.read_text("utf-8").split("<article")[1].split("</article")[0]
        assert "xref myst" not in article  # a link that Sphinx could not resolve
        for link in map(urlsplit, re.findall(r'href="(?!http)([^"]*)"', article)):
            target = file.parent / link.path if link.path else file
            assert not link.fragment or f'id="{link.fragment}"' in target.read_text("utf-8")
            assert target.exists()
    (notes := site / "notebooks/notes.txt").write_text("mine")
    assert "notes.txt" in cli(*words).stderr
    assert notes.exists()


def test_a_users_text_is_never_markup():
    assert not set(literal("<b>*$`[{")) & set("<>*$`[{")


def test_a_method_keeps_its_colour_whatever_stands_beside_it():
    one = looks(["finetune", "mcil", "rremind"])
    other = looks(["ours", "R-REMIND", "MCIL, head", "MCIL, 5 kept", "fine-tuning"])
    assert other["R-REMIND"] == one["rremind"]
    assert other["fine-tuning"] == one["finetune"]
    assert other["MCIL, head"]["color"] == other["MCIL, 5 kept"]["color"] == one["mcil"]["color"]
    assert other["MCIL, head"]["marker"] != other["MCIL, 5 kept"]["marker"]
    assert other["ours"]["color"] not in [look["color"] for look in one.values()]
