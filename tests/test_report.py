import re
import shutil
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

from faultcl_lib import BadRecordings, FaultclError, diagnose, learn, simulate
from faultcl_lib.diagnosis import Verdict
from faultcl_lib.diagnosis.history import histories

BROWSER = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
LABEL = "轴承外圈故障 outer race spalling at the drive end of the second feed water pump"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "model"
    fault = replace(simulate("outer", severity=6, seconds=2), label=LABEL)
    learn(path, [simulate(seconds=2), fault])
    return path


@pytest.fixture(scope="module")
def report(model):
    """Thirty days, of which the last three are bad, and a file that is missing."""
    days = [simulate(seconds=1, seed=seed) for seed in range(1, 31)]
    fault = simulate("outer", severity=6, seconds=3, seed=1).signal
    days[27] = replace(days[27], signal=1.8 * days[27].signal)
    days[28] = replace(days[28], signal=np.append(simulate(seconds=4, seed=99).signal, fault))
    days[29] = replace(days[29], signal=0 * days[29].signal)
    days = [
        replace(day, name=f"feed_water_pump_drive_end_{i:02}.wav", taken=datetime(2026, 11, i))
        for i, day in enumerate(days, start=1)
    ]
    with pytest.raises(BadRecordings):
        diagnose(model, [*days, "missing.wav"], report=model.with_name("report.html"))
    return model.with_name("report.html")


def test_the_report_leads_to_the_trouble(report):
    page = re.sub(r'src="data:[^"]*"', "", report.read_text("utf-8"))
    landmarks = [
        "3 of 30 recordings need attention",
        "Never sound since 2026-11-28",
        "end_29.wav",
        f"{LABEL} from",
        "end_28.wav",
        "end_30.wav",
        "missing.wav",
        "<h2>Trend",
        "<h2>Evidence",
        "The envelope spectrum of",
        "end_01.wav",
    ]
    places = [page.index(each) for each in landmarks]
    assert places == sorted(places)
    assert set(re.findall(r'href="#(r\d+)"', page)) == set(re.findall(r'id="(r\d+)"', page))


@pytest.mark.skipif(BROWSER is None, reason="no Chromium")
def test_the_report_fits_a_phone_and_a_printed_page(report):
    def each(selector, expression):
        return page.eval_on_selector_all(selector, f"all => all.map(e => {expression})")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        page.set_content(report.read_text("utf-8"))
        for media, width in (("screen", 390), ("screen", 1280), ("print", 718)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
            assert min(each("td:first-child", "e.offsetWidth")) > 170
            assert min(each("img", "e.offsetWidth")) > 330
        # In print, a recording's heading and figures are one block, which fits on a page.
        assert each("img", "getComputedStyle(e.closest('section')).breakInside") == ["avoid"] * 6
        assert max(each("section", "e.offsetHeight")) < 1000


def test_only_our_own_report_is_replaced(model, report, tmp_path):
    calm = simulate(seconds=1, seed=1)
    (index := tmp_path / "index.html").write_text("<h1>My site</h1>")
    with pytest.raises(FaultclError, match="not faultcl's own"):
        diagnose(model, calm, report=index)
    assert index.read_text() == "<h1>My site</h1>"
    shutil.copy(report, index)
    diagnose(model, calm, report=index)
    assert "The recording is sound" in index.read_text("utf-8")


def test_each_machine_has_a_history_of_its_own():
    verdicts = []
    for name, alarms in (("pump", "..x.xx"), ("fan", "......"), ("mill", ".x....")):
        for day, mark in enumerate(alarms):
            date = datetime(2026, 11, 1) + timedelta(days=day)
            file = f"{date:%Y-%m}/{name}_{date:%Y%m%d}.wav"
            verdicts.append(Verdict(file, "", "", 0, 1, 0, "ok", "", alarm=mark == "x", date=date))
    assert list(map(str, histories(verdicts[::-1]))) == [
        "mill: first alarm 2026-11-02, but sound at 2026-11-06.",
        "fan: no alarm up to 2026-11-06.",
        "pump: never sound since 2026-11-05; first alarm 2026-11-03.",
    ]
