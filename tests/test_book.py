"""The whole book at a tiny size: under papermill, under nbval, as a student, and in a browser."""

import functools
import http.server
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

from faultcl_lib.errors import FaultclError
from faultcl_lib.publish import book, pages
from faultcl_lib.publish.display import literal
from faultcl_lib.publish.pages import chapters, check_parameters, find_chapter

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    return book.build_book("simulated", "tiny", tmp_path_factory.mktemp("book")).parent


def test_every_page_says_that_the_data_is_simulated(html):
    found = [*html.glob("book/*.html"), *html.glob("notebooks/*.html")]
    assert len(found) > len(chapters())
    assert [page.name for page in found if "Simulated data:" not in page.read_text("utf-8")] == []


def test_no_page_lacks_its_published_runs(html):
    lacking = re.compile(r"\bnan\b(%| points)|No runs of this|not run yet</td>")
    found = [*html.glob("book/*.html"), *html.glob("notebooks/*.html")]
    assert [page.name for page in found if lacking.search(page.read_text("utf-8"))] == []


def test_the_downloaded_notebooks_give_the_same_outputs_under_nbval(html):
    sanitise = Path(__file__).with_name("sanitise.cfg")
    words = [
        "-m",
        "pytest",
        "-q",
        "--nbval",
        "--nbval-current-env",
        "--nbval-sanitize-with",
        sanitise,
    ]
    done = subprocess.run(
        [sys.executable, *words], cwd=html / "_sources/notebooks", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-3000:]


def test_student_notebooks_never_replace_a_students_work(cli, tmp_path):
    assert cli("students", "--out", tmp_path).exit_code == 0
    assert len(list(tmp_path.glob("*.ipynb"))) == len(chapters())
    assert "already has" in cli("students", "--out", tmp_path).stderr


def test_an_unchanged_book_runs_nothing_and_a_failure_keeps_the_last_good_one(
    html, monkeypatch, tmp_path
):
    front = html / "book/index.html"
    written = front.stat().st_mtime_ns
    with monkeypatch.context() as patch:
        patch.setattr(pages.papermill, "execute_notebook", None)
        book.build_book("simulated", "tiny", html.parent)
    (broken := tmp_path / "broken.py").write_text(
        chapters()["00_forgetting"].read_text("utf-8").split("# %%")[0] + "# %%\n1 / 0\n"
    )
    calls = []

    def one_fails(script, *more):
        calls.append(script)
        return pages.execute(broken, {}) if len(calls) == 3 else pages.execute(script, *more)

    monkeypatch.setattr(book, "execute", one_fails)
    with pytest.raises(FaultclError, match="ZeroDivisionError"):
        book.build_book("simulated", "tiny", html.parent)
    assert front.stat().st_mtime_ns == written


def test_a_folder_of_other_files_is_never_replaced(tmp_path):
    (tmp_path / "html").mkdir()
    (tmp_path / "html/mine.txt").touch()
    with pytest.raises(FaultclError, match="did not write"):
        book.build_book("simulated", "tiny", tmp_path)


def test_parameters_are_typed_and_other_settings_are_passed_on():
    given = {"snr_db": "[5, 7.5]", "seed": "2", "balanced": "false"}
    expected = {"snr_db": [5, 7.5], "seed": 2, "settings": {"balanced": False}}
    assert check_parameters(find_chapter("6"), given) == expected


def test_one_chapter_runs_on_a_users_folder(plant, cli, tmp_path):
    (plant / "inner").rename(plant / "inner_[x](y)")
    words = [
        "run",
        "unknown",
        "-p",
        "dataset",
        plant,
        "-p",
        "profile",
        "tiny",
        "--out",
        tmp_path / "out",
    ]
    assert cli(*words).exit_code == 0
    assert nbformat.read(tmp_path / "out/09_unknown.ipynb", 4).cells[-1].execution_count
    page = (tmp_path / "out/09_unknown/notebooks/09_unknown.html").read_text("utf-8")
    assert "your own recordings" in page
    assert 'href="y"' not in page
    assert not set(literal("<b>*$`[")) & set("<>*$`[")


@pytest.fixture(scope="module")
def browser(html):
    """A page, the book's address, and the requests that went elsewhere or failed."""
    if not BROWSER:
        pytest.skip("the browser test needs Chromium or Chrome on the path")

    class Quiet(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    server = http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Quiet, directory=html)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    root, trouble = f"http://127.0.0.1:{server.server_port}/", []

    def block(route):
        trouble.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        page = playwright.chromium.launch(executable_path=BROWSER, args=flags).new_page()
        page.route(lambda url: not url.startswith(root), block)
        page.on(
            "response",
            lambda r: r.status >= 400 and "favicon" not in r.url and trouble.append(r.url),
        )
        yield page, root, trouble
    server.shutdown()
    server.server_close()


def test_every_page_in_a_browser_at_phone_width(browser, html):
    page, root, trouble = browser
    page.set_viewport_size({"width": 390, "height": 800})
    for file in sorted([*html.glob("book/*.html"), *html.glob("notebooks/*.html")]):
        page.goto(root + file.relative_to(html).as_posix())
        expect(page.locator("article .math:not(:has(mjx-container))")).to_have_count(
            0, timeout=30_000
        )
        assert page.locator("mjx-merror").count() == 0, file.name
        images = page.eval_on_selector_all(
            "article img", "all => all.map(i => i.naturalWidth && i.alt)"
        )
        assert all(images), file.name
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), file.name
        for link in page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)"):
            if link.startswith(root):
                assert (html / unquote(urlsplit(link).path[1:])).exists(), (file.name, link)
    assert trouble == []


def test_search_solutions_and_sliders_work(browser):
    page, root, trouble = browser
    page.set_viewport_size({"width": 1280, "height": 900})
    page.goto(root + "search.html?q=herding")
    expect(page.locator("#search-results a[href*='05_mcil']").first).to_be_visible(timeout=30_000)
    for name in ("04_features", "06_noise"):
        page.goto(f"{root}notebooks/{name}.html")
        solution = page.locator(".tag_solution").first
        expect(solution.locator("pre")).to_be_hidden()
        solution.locator("summary").click()
        expect(solution.locator("pre")).to_be_visible()
        drawn, rail = page.locator(".scatterlayer"), page.locator(".slider-rail-touch-rect")
        before = drawn.inner_html()
        rail.click(position={"x": rail.bounding_box()["width"] - 15, "y": 10}, force=True)
        page.wait_for_function(
            "old => document.querySelector('.scatterlayer').innerHTML != old", arg=before
        )
    assert trouble == []
