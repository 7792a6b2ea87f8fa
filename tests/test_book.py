"""The whole book at a tiny size: under papermill, under nbval, and in a browser."""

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
from faultcl_lib.plots.style import SMALLEST_POINTS, WIDTH_INCHES
from faultcl_lib.publish import book, pages
from faultcl_lib.publish.exercises import RIGHT
from faultcl_lib.publish.pages import chapters, tagged

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
PHONE, LAPTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 900}


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    return book.build_book("simulated", "tiny", tmp_path_factory.mktemp("book")).parent


def web_pages(html):
    return sorted([*html.glob("book/*.html"), *html.glob("notebooks/*.html")])


def test_every_page_says_that_the_data_is_simulated(html):
    found = web_pages(html)
    assert len(found) > len(chapters())
    assert [page.name for page in found if "Simulated data:" not in page.read_text("utf-8")] == []


def test_no_page_lacks_its_published_runs(html):
    lacking = re.compile(r"\bnan\b(%| points)|No runs of this|not run yet</td>")
    assert [page.name for page in web_pages(html) if lacking.search(page.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", chapters())
def test_every_solution_passes_its_check(name, html):
    cells = nbformat.read(html / f"_sources/notebooks/{name}.ipynb", 4).cells
    verdicts = [cell.outputs[-1].text for cell in cells if tagged(cell, "check")]
    assert set(verdicts) == {f"{RIGHT}.\n"}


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


@pytest.fixture(scope="module")
def browser(html):
    """A page, the book's address, and the scripts and requests that failed or went elsewhere."""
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
        chromium = playwright.chromium.launch(executable_path=BROWSER, args=flags)
        page = chromium.new_page(has_touch=True)
        page.on("pageerror", lambda error: trouble.append(f"{page.url}: {error}"))
        page.route(lambda url: not url.startswith(root), block)
        page.on(
            "response",
            lambda r: r.status >= 400 and "favicon" not in r.url and trouble.append(r.url),
        )
        yield page, root, trouble
    server.shutdown()
    server.server_close()


def each(page, selector, expression):
    return page.eval_on_selector_all(selector, f"all => all.map(e => {expression})")


def faults_of(page):
    """What is wrong with the open page, on a phone and on a laptop."""
    faults = []
    for size in (PHONE, LAPTOP):
        page.set_viewport_size(size)
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            faults.append(f"scrolls sideways at {size['width']}")
        widths = each(page, "figure.plot img", "e.offsetWidth")
        if any(0 < width / WIDTH_INCHES * SMALLEST_POINTS / 72 < 10 for width in widths):
            faults.append("figure text under 10 pixels")
        title, *sections = each(page, "article :is(h1, h2)", "getComputedStyle(e).fontSize")
        if any(float(section[:-2]) > 0.8 * float(title[:-2]) for section in sections):
            faults.append("headings as large as the title")
    scrolling = "article :is(.wide, .pst-scrollable-table-container)"
    clipped = each(page, scrolling, "e.scrollWidth > e.clientWidth + 1 && e.innerText")
    faults += [f"clipped table: {text[:40]}" for text in clipped if text]
    if page.locator("mjx-merror").count():
        faults.append("a broken formula")
    if not all(each(page, "article img", "e.naturalWidth && e.alt")):
        faults.append("an image that is broken or has no description")
    return faults


def test_every_page_on_a_phone_and_a_laptop(browser, html):
    page, root, trouble = browser
    faults = {}
    for file in web_pages(html):
        page.goto(root + file.relative_to(html).as_posix())
        raw_formulas = page.locator("article .math:not(:has(mjx-container))")
        expect(raw_formulas).to_have_count(0, timeout=30_000)
        faults[file.name] = faults_of(page)
        for link in each(page, "a[href]", "e.href"):
            if link.startswith(root) and not (html / unquote(urlsplit(link).path[1:])).exists():
                faults[file.name].append(f"dead link: {link}")
    assert {name: found for name, found in faults.items() if found} == {}
    assert trouble == []


def test_search_shows_neither_formulas_nor_folded_code(browser, html):
    page, root, _ = browser
    for word in ("herding", "transfer", "centroid", "SNR"):
        page.goto(f"{root}search.html?q={word}")
        expect(page.locator("#search-results")).to_contain_text("Search finished", timeout=30_000)
        page.wait_for_load_state("networkidle")
        excerpts = " ".join(each(page, "#search-results .context", "e.textContent"))
        assert word.lower() in excerpts.lower()
        assert re.findall(r"\\[(\[a-z]|Show code|Show solution|book\.show", excerpts) == []
    index = (html / "searchindex.js").read_text("utf-8")
    assert [word for word in ("herd", "mathrm", "legend_below") if f'"{word}"' in index] == ["herd"]


def test_a_solution_is_folded_with_its_explanation(browser):
    page, root, _ = browser
    page.goto(f"{root}notebooks/00_forgetting.html")
    solution = page.locator(".tag_solution").first
    expect(solution.locator("pre")).to_be_hidden()
    expect(solution.locator(".cell_output p")).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre")).to_be_visible()
    expect(solution.locator(".cell_output p")).to_be_visible()


def test_sliders_obey_the_keyboard_and_let_a_finger_scroll_past(browser, html):
    page, root, trouble = browser
    page.set_viewport_size(PHONE)
    files = [file for file in web_pages(html) if "data-step=" in file.read_text("utf-8")]
    assert files
    for file in files:
        page.goto(root + file.relative_to(html).as_posix())
        figure = page.locator("figure:has(input)").first
        picture, slider = figure.locator("img:visible"), figure.get_by_role("slider")
        first = picture.get_attribute("src")
        slider.focus()
        page.keyboard.press("Shift+Tab")
        page.keyboard.press("Tab")
        page.keyboard.press("End")
        last = picture.get_attribute("src")
        assert last != first
        assert picture.get_attribute("alt").startswith(figure.locator("label").inner_text().strip())

        picture.evaluate("e => e.scrollIntoView({block: 'center', behavior: 'instant'})")
        before = page.evaluate("scrollY")
        touch = page.context.new_cdp_session(page)
        for kind, y in (("touchStart", 350), ("touchMove", 400), ("touchMove", 500)):
            finger = {"type": kind, "touchPoints": [{"x": 200, "y": y}]}
            touch.send("Input.dispatchTouchEvent", finger)
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        page.wait_for_function("before => scrollY < before - 50", arg=before)
        assert picture.get_attribute("src") == last
    assert trouble == []
