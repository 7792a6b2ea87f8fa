"""Public datasets, with generated files in the originals' layout and a loopback server."""

import functools
import http.server
import json
import shutil
import socket
import subprocess
import threading
import time

import numpy as np
import pytest
import yaml
from scipy.io import savemat

from faultcl_lib.data import catalogue, originals
from faultcl_lib.data.datasets import paderborn
from faultcl_lib.data.streams import make_stream
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.publish.availability import resolve_dataset
from faultcl_lib.storage import file_digest

NUMBERS = (97, 105, 169, 209, 118, 185, 222, 130, 197, 234)


@pytest.fixture(autouse=True)
def _nothing_on_hand(fresh_cache, monkeypatch):
    monkeypatch.delenv("FAULTCL_DATA", raising=False)
    catalogue._load.cache_clear()
    yield
    catalogue._load.cache_clear()


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Serves a folder, and redefines a dataset to be the files in it."""
    (served := tmp_path / "served").mkdir()
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append((self.command, self.path))

    server = http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=served)
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    real = originals.definitions()

    def define(name, port=server.server_port):
        folder = shutil.copytree(real / name, tmp_path / "definitions" / name, dirs_exist_ok=True)
        spec = yaml.safe_load((real / name / "dataset.yaml").read_text("utf-8"))
        spec["sources"] = [{"type": "http", "base_url": f"http://127.0.0.1:{port}/"}]
        (folder / "dataset.yaml").write_text(yaml.safe_dump(spec))
        lock = [
            {"name": p.name, "size": p.stat().st_size, "sha256": file_digest(p)}
            for p in served.iterdir()
        ]
        (folder / "files.lock.json").write_text(json.dumps(lock))
        monkeypatch.setattr(originals, "definitions", lambda: folder.parent)
        monkeypatch.setenv("FAULTCL_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")

    define.served, define.requests = served, requests
    yield define
    server.shutdown()
    server.server_close()


@pytest.fixture
def cwru(host):
    for number in (n + hp for n in NUMBERS for hp in (0, 1)):
        signal = np.random.default_rng(number).normal(size=(24000 if number < 100 else 6000, 1))
        savemat(host.served / f"{number}.mat", {f"X{number:03}_DE_time": signal})
    host("cwru")
    return host


def test_only_the_needed_files_are_fetched_and_only_once(cwru):
    made = make_stream(make_settings("mcil", "cwru", load_hp=1, profile="tiny"))
    assert {path for verb, path in cwru.requests if verb == "GET"} == {
        f"/{n + 1}.mat" for n in NUMBERS
    }
    assert {(r.rate_hz, len(r.signal)) for r in made.windows("train").recordings} == {(12000, 6000)}
    cwru.requests.clear()
    catalogue._load.cache_clear()
    assert len(catalogue.fetch("cwru", load_hp=1)) == 10
    assert not cwru.requests


def test_originals_are_found_under_any_name_without_the_network(cwru, tmp_path, monkeypatch):
    for i, number in enumerate(NUMBERS):
        (folder := tmp_path / "mine" / f"some folder {i}").mkdir(parents=True)
        shutil.copy(cwru.served / f"{number}.mat", folder / "renamed.bin")
    monkeypatch.setenv("FAULTCL_DATA", str(tmp_path / "mine"))
    assert resolve_dataset("auto", "cwru") == "cwru"
    assert not cwru.requests


def test_offline_touches_no_server_and_only_auto_falls_back(cwru, monkeypatch):
    monkeypatch.setenv("FAULTCL_OFFLINE", "1")
    assert resolve_dataset("auto", "cwru") == "simulated"
    with pytest.raises(originals.Unavailable, match="FAULTCL_OFFLINE"):
        resolve_dataset("real", "cwru")
    assert not cwru.requests


@pytest.mark.parametrize("damage", ["changed", "gone"])
def test_a_bad_download_is_refused(cwru, damage):
    path = cwru.served / "105.mat"
    path.write_bytes(path.read_bytes()[::-1]) if damage == "changed" else path.unlink()
    with pytest.raises(originals.Unavailable, match=r"105\.mat"):
        catalogue.fetch("cwru")


def test_a_silent_server_is_given_up_on_quickly(cwru, monkeypatch):
    monkeypatch.setattr(originals, "_PROBE_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        cwru("cwru", silent.getsockname()[1])
        began = time.monotonic()
        with pytest.raises(originals.Unavailable, match="does not answer"):
            catalogue.fetch("cwru")
    assert time.monotonic() - began < 60  # the downloader alone would wait six minutes


def test_a_large_download_needs_an_explicit_fetch(cwru, monkeypatch, cli):
    monkeypatch.setattr(originals, "UNASKED_LIMIT_BYTES", 1000)
    refused = cli("experiment", "--method", "spectral", "--dataset", "cwru")
    assert "faultcl fetch cwru" in refused.stderr
    assert "10 recordings" in cli("fetch", "cwru").stdout


def test_any_catalogue_dataset_with_a_choice_of_channel_and_label(cwru, tmp_path):
    other = shutil.copytree(tmp_path / "definitions/cwru", tmp_path / "definitions/other")
    rows = (other / "files.csv").read_text().splitlines()
    (other / "files.csv").write_text(
        "\n".join(r for r in rows if r.startswith(("file", "105", "130")))
    )
    for label, expected in (("location", {"inner", "outer"}), ("fault_size_mm", {"0.1778"})):
        found = catalogue.load_recordings(
            make_settings("spectral", "other", channel="DE", label=label)
        )
        assert {recording.label for recording in found} == expected
    with pytest.raises(FaultclError, match="Unknown channel 'XY'"):
        catalogue.fetch("other", channel="XY")


def write_paderborn(root):
    for b, bearing in enumerate(paderborn.BEARINGS):
        (root / bearing).mkdir(parents=True)
        for c, condition in enumerate([*paderborn.CONDITIONS, "N09_M07_F10"]):
            for repeat in (1, 2):
                twin = bearing == "KA04" and c == 1
                signal = np.random.default_rng([b, c, 0 if twin else repeat]).normal(size=17_000)
                signal[:1700] = signal[-1700:] = 99
                channels = np.array(
                    [("force", np.ones(9)), ("vibration_1", signal)], [("Name", "O"), ("Data", "O")]
                )
                name = f"{condition}_{bearing}_{repeat}"
                savemat(root / bearing / f"{name}.mat", {name: {"Y": channels}})


def check_paderborn():
    made = make_stream(make_settings("rremind", "paderborn", profile="paper"))
    assert tuple(task.name for task in made.tasks) == paderborn.CONDITIONS
    for task in made.tasks:
        assert (len(task.train), len(task.validation), len(task.test)) == (4800, 1600, 1600)
        assert np.unique(task.test.labels, return_counts=True)[1].tolist() == [600, 500, 500]
    recordings = made.windows("train").recordings
    assert len(recordings) == 16 * 3 * 2 - 1
    assert {(len(r.signal), r.signal.max() < 99) for r in recordings} == {(13_600, True)}


def test_paderborn_from_unpacked_files(tmp_path, monkeypatch):
    write_paderborn(tmp_path / "mine")
    (tmp_path / "mine/K001/N15_M01_F10_K001_1.mat").rename(tmp_path / "mine/renamed.mat")
    monkeypatch.setenv("FAULTCL_DATA", str(tmp_path / "mine"))
    check_paderborn()
    shutil.rmtree(tmp_path / "mine/KI04")
    with pytest.raises(originals.Unavailable, match="N15_M01_F10_KI04"):
        check_paderborn()


@pytest.mark.skipif(not shutil.which("bsdtar"), reason="needs bsdtar")
def test_paderborn_from_archives(host, tmp_path, fresh_cache, monkeypatch):
    write_paderborn(tmp_path / "mine")
    for bearing in paderborn.BEARINGS:  # no free program writes RAR; bsdtar goes by content
        subprocess.run(
            ["bsdtar", "-cf", host.served / f"{bearing}.rar", bearing],
            cwd=tmp_path / "mine",
            check=True,
        )
    host("paderborn")
    with monkeypatch.context() as without_tools:
        without_tools.setenv("PATH", "")
        with pytest.raises(originals.Unavailable, match="install unrar or bsdtar"):
            check_paderborn()
        assert not host.requests
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda tool: None if tool == "unrar" else which(tool))
    check_paderborn()
    assert not list(fresh_cache.rglob("*.mat"))
