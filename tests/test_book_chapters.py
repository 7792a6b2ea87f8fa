"""Each chapter at a tiny size, with a second seed and on other data than it was written for.

One run serves all the tests of a chapter. It is made in this process, which saves starting a
kernel and importing PyTorch for each.
"""

import contextlib
import functools
import io
import os
import re
from types import SimpleNamespace
from unittest.mock import patch

import jupytext
import pandas as pd
import pytest
import soundfile
from matplotlib.text import Text

from faultcl_lib.data.simulator import simulate
from faultcl_lib.plots import style
from faultcl_lib.plots.style import SMALLEST_POINTS, WIDTH_INCHES
from faultcl_lib.publish import display
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.exercises import RIGHT, UNANSWERED, WRONG
from faultcl_lib.publish.pages import chapters, tagged
from faultcl_lib.publish.parameters import declared
from faultcl_lib.publish.students import student_copy

each_chapter = pytest.mark.parametrize("name", chapters())


@pytest.fixture(scope="module")
def other_data(tmp_path_factory):
    """A user's manifest: four labels, two specimens of each, at two speeds."""
    if chosen := os.environ.get("FAULTCL_TEST_DATASET"):
        return chosen
    folder, rows = tmp_path_factory.mktemp("plant"), []
    for specimen, location in enumerate(2 * ["healthy", "inner", "outer", "ball"]):
        for rpm in (1200, 1800):
            made = simulate(location, seconds=6, specimen=specimen, rpm=rpm)
            file = f"{specimen}_{rpm}.wav"
            soundfile.write(folder / file, made.signal, int(made.rate_hz), "FLOAT")
            rows.append([file, location, f"bearing {specimen}", f"{rpm} rpm", rpm])
    columns = ["file", "label", "specimen", "condition", "rpm"]
    pd.DataFrame(rows, columns=columns).to_csv(folder / "plant.csv", index=False)
    return str(folder / "plant.csv")


def illegible(fig):
    """What a phone could not show of a figure: text that is too small, or cut off."""
    fig.draw_without_rendering()
    smallest = SMALLEST_POINTS * fig.get_figwidth() / WIDTH_INCHES
    texts = [text for text in fig.findobj(Text) if text.get_visible() and text.get_text()]
    faults = [f"small: {text.get_text()}" for text in texts if text.get_fontsize() < smallest]
    drawn, (width, height) = fig.get_tightbbox(), fig.get_size_inches()
    if min(drawn.x0, drawn.y0, width - drawn.x1, height - drawn.y1) < -0.03:
        faults.append("cut off")
    return faults


def run_cells(name, parameters):
    """Run a chapter, and try each check as a student would: blank, wrong, then solved."""
    cells = [cell for cell in jupytext.read(chapters()[name]).cells if cell.cell_type == "code"]
    calls = [cell.source for cell in student_copy(chapters()[name]).cells if tagged(cell, "check")]
    seen = SimpleNamespace(names={"__name__": name}, verdicts=[], shown=[], figures={})
    seen.methods, seen.changed, options = set(), set(), Chapter.options

    def run(*sources):
        for source in sources:
            with contextlib.redirect_stdout(io.StringIO()) as printed:
                exec(compile(source, f"{name}: {source[:60]!r}", "exec"), seen.names)
        return printed.getvalue()

    def look_at(fig, alt, dpi=None):
        seen.figures[alt] = illegible(fig)
        return ""

    def note(book, method, **changes):
        seen.methods.add(method)
        seen.changed.update(changes)
        return options(book, method, **changes)

    with (
        patch.object(Chapter, "options", note),
        patch.object(style, "as_image", look_at),
        patch.object(display, "as_image", look_at),
        patch.object(display, "display", lambda shown, **_: seen.shown.append(shown)),
    ):
        for cell in cells:
            if tagged(cell, "exercise"):
                blank, wrong, solutions = cell.source, [], []
            elif tagged(cell, "wrong"):
                wrong.append(cell.source)
            elif tagged(cell, "solution"):
                solutions.append(cell.source)
            elif tagged(cell, "check"):
                call = calls[len(seen.verdicts)]
                unanswered = run(blank, call)
                mistaken = {source: run(blank, source, call) for source in wrong}
                seen.verdicts.append((unanswered, mistaken, run(blank, *solutions, call)))
            else:
                run(cell.source)
                if tagged(cell, "parameters"):
                    seen.names.update(parameters)
    seen.book = seen.names["book"]
    del seen.names
    return seen


@pytest.fixture(scope="module")
def rerun(other_data):
    parameters = {"dataset": other_data, "profile": "tiny", "seed": 1}
    return functools.cache(lambda name: run_cells(name, parameters))


@each_chapter
def test_a_rerun_shows_its_own_seed_and_no_missing_number(name, rerun):
    text = " ".join(str(getattr(shown, "data", "")) for shown in rerun(name).shown)
    assert "seed 1" in text
    assert re.findall(r".{0,60}\b(?:nan|inf)\b.{0,20}", text) == []


@each_chapter
def test_a_chapter_declares_what_it_runs_and_what_it_overrides(name, rerun):
    """Or a reader's setting could be accepted and then dropped, or refused only halfway."""
    seen = rerun(name)
    assert seen.changed <= seen.book.fixed | declared(chapters()[name]).keys()
    assert set(seen.book.methods) <= seen.methods


@each_chapter
def test_checks_tell_no_answer_from_wrong_ones_and_the_solution(name, rerun):
    assert len(rerun(name).verdicts) >= 3
    for unanswered, mistaken, solved in rerun(name).verdicts:
        assert UNANSWERED in unanswered
        assert len(mistaken) >= 2, "each exercise needs two plausible wrong answers"
        for source, verdict in mistaken.items():
            assert WRONG in verdict, source
            assert not verdict.strip().endswith(f"{WRONG}."), f"no hint for {source}"
        assert solved.endswith(f"{RIGHT}.\n")


@each_chapter
def test_figures_are_legible_on_a_phone(name, rerun):
    assert {caption: faults for caption, faults in rerun(name).figures.items() if faults} == {}
