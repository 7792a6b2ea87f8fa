"""Public datasets, with generated files in the originals' layout and a loopback server."""

import functools
import http.server
import json
import shutil
import socket
import subprocess
import threading
from contextlib import suppress
from fnmatch import fnmatch
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from scipy.io import savemat

from faultcl_lib.data import catalogue, originals, transfer
from faultcl_lib.data.datasets import paderborn
from faultcl_lib.data.prerequisites import missing_tool, size_text, space_bytes
from faultcl_lib.data.streams import make_stream
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.publish.availability import BOOK_DATASETS, resolve_dataset
from faultcl_lib.storage import book_sources, file_digest

NUMBERS = (97, 105, 169, 209, 118, 185, 222, 130, 197, 234)


@pytest.fixture(autouse=True)
def _nothing_on_hand(fresh_cache, monkeypatch):
    monkeypatch.delenv("FAULTCL_DATA", raising=False)
    catalogue._load_once.cache_clear()
    yield
    catalogue._load_once.cache_clear()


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

    def define(name, *sources):
        folder = shutil.copytree(real / name, tmp_path / "definitions" / name, dirs_exist_ok=True)
        spec = yaml.safe_load((real / name / "dataset.yaml").read_text("utf-8"))
        spec["sources"] = list(sources) or [{"type": "http", "base_url": define.url}]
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
    define.url = f"http://127.0.0.1:{server.server_port}/"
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
    catalogue._load_once.cache_clear()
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


def test_a_mirror_stands_in_and_each_source_says_why_it_failed(cwru, monkeypatch):
    monkeypatch.setattr(transfer, "PATIENCE_S", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        dead = {"type": "http", "base_url": f"http://127.0.0.1:{silent.getsockname()[1]}/"}
        listed = {"type": "dataverse", "server": cwru.url, "doi": "1", "version": "1"}
        cwru("cwru", dead, listed)
        with pytest.raises(originals.Unavailable, match=r"does not answer.*answers 404"):
            catalogue.fetch("cwru")
        monkeypatch.setattr(transfer, "PATIENCE_S", 30)
    cwru("cwru", dead, {"type": "http", "base_url": cwru.url})
    assert len(catalogue.fetch("cwru")) == 10


def test_a_damaged_part_from_an_earlier_try_is_replaced(cwru, fresh_cache):
    (parts := fresh_cache / "datasets/_raw/sha256/tmp").mkdir(parents=True)
    (parts / file_digest(cwru.served / "105.mat")).write_bytes(b"rubbish")
    assert len(catalogue.fetch("cwru")) == 10


def test_the_channel_and_the_space_are_checked_before_a_download(cwru, monkeypatch):
    with pytest.raises(FaultclError, match=r"Unknown channel 'de'\. Did you mean 'DE'"):
        catalogue.fetch("cwru", channel="de")
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=500_000))
    with pytest.raises(FaultclError, match=r"at least 1 MB of disk space .* FAULTCL_CACHE"):
        resolve_dataset("auto", "cwru")
    assert not cwru.requests


def test_what_the_catalogues_datasets_need(monkeypatch):
    with pytest.raises(FaultclError, match="seu has several channels"):
        catalogue.fetch("seu")
    monkeypatch.setattr(shutil, "which", lambda tool: tool == "unrar")
    need_bsdtar, space_gb = set(), {}
    for name in originals.catalogue():
        folder = originals.definitions() / name
        entries = json.loads((folder / "files.lock.json").read_text("utf-8"))
        if missing_tool(name, [entry["name"] for entry in entries]):
            need_bsdtar.add(name)
        if name == "paderborn":
            entries = [entry for entry in entries if entry["name"][:4] in paderborn.BEARINGS]
        spec = yaml.safe_load((folder / "dataset.yaml").read_text("utf-8"))
        space_gb[name] = space_bytes(spec, entries) / 1e9
    assert need_bsdtar == {"ferrara_rtf", "ims", "mcc5_thu_motor", "nln_emp", "unsw"}
    assert space_gb["paderborn"] == pytest.approx(13, abs=0.5)
    assert space_gb["ferrara_or"] == pytest.approx(0.13 + 0.13 + 0.11, abs=0.02)


def test_the_guide_states_what_the_first_book_downloads(monkeypatch):
    sizes = []

    def counted(name, channel, files):
        lock = json.loads((originals.definitions() / name / "files.lock.json").read_text("utf-8"))
        sizes.extend(e["size"] for e in lock if any(fnmatch(e["name"], glob) for glob in files))
        return []

    monkeypatch.setattr(originals, "read", counted)
    for name in BOOK_DATASETS:
        with suppress(IndexError, FaultclError):  # it finds no recordings
            resolve_dataset("real", name)
    assert size_text(sum(sizes)) in (book_sources() / "book/rerunning.md").read_text("utf-8")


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
