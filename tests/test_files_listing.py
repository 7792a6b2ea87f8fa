"""Folders, manifests, arrays, labels and dates."""

from datetime import datetime

import numpy as np
import pytest
import soundfile

from faultcl_lib.data.files.dates import date_in_cell, date_in_name
from faultcl_lib.data.files.listing import Problems, list_entries, read_labelled
from faultcl_lib.data.recording import Recording
from faultcl_lib.errors import FaultclError

X = np.random.default_rng(0).normal(0, 0.2, 600)


def shown(data, rate_hz=None, channel=None):
    return [row for entry in list_entries(data) for row in entry.rows(rate_hz, channel)]


def fill(root, *names, **texts):
    for name in names:
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, X, 12000, "FLOAT")
    for name, text in texts.items():
        (root / name.replace("_", ".")).write_text(text, "utf-8")
    return root


def labels(data, label=None):
    return {entry.path.name: entry.read().label for entry in list_entries(data, label)}


@pytest.mark.parametrize(
    "text",
    [
        "file,label,rate_hz,bpfo,machine\nsub/a.npy,inner,12000,3.5,P7\n",
        "\ufeffOur pumps\r\n\r\nFile; LABEL ;Rate_Hz;BPFO;Rig;remark\r\n;;;;\r\n"
        "sub\\a.npy; Inner ;12 000,0 Hz;3,5;p7;ok\r\n",
    ],
)
def test_manifests_as_people_save_them(text, tmp_path):
    (tmp_path / "sub").mkdir()
    np.save(tmp_path / "sub/a.npy", X)
    (tmp_path / "list.csv").write_bytes(text.encode())
    for data in (tmp_path / "list.csv", tmp_path):
        (r,) = (entry.read() for entry in list_entries(data))
        assert (r.label, r.rate_hz, r.orders, r.rig) == ("inner", 12000, {"bpfo": 3.5}, "p7")


@pytest.mark.parametrize(
    ("label", "encoding"),
    [("内圈", "utf-8"), ("é", "utf-8"), ("łożysko", "utf-16"), ("außen\u2013œ", "cp1252")],
)
def test_labels_survive_their_encoding(label, encoding, tmp_path):
    (fill(tmp_path, "a.wav") / "list.csv").write_text(f"file,label\na.wav,{label}\n", encoding)
    assert labels(tmp_path) == {"a.wav": label}


def test_a_manifest_hides_no_newer_recording(tmp_path):
    manifest = "file,label\ninner/a.wav,Inner\nraw/b.wav,outer\n"
    fill(tmp_path, "inner/a.wav", "raw/b.wav", "inner/c.wav", "raw/d.wav", list_csv=manifest)
    assert labels(tmp_path) == {"a.wav": "inner", "b.wav": "outer", "c.wav": "inner", "d.wav": ""}
    assert "does not list it" in shown(tmp_path)[-1]["note"]
    assert labels(tmp_path / "list.csv") == {"a.wav": "inner", "b.wav": "outer"}


@pytest.mark.parametrize("columns", ["nearest,confidence,note", "outer,inner,ball"])
def test_saved_results_are_no_manifest(columns, tmp_path):
    fill(tmp_path, "a.wav", "b.wav", old_csv=f"file,label,{columns}\na.wav,inner,1,1,1\n")
    assert labels(tmp_path) == {"a.wav": "", "b.wav": ""}


def test_documents_are_named_and_recordings_are_read_whatever_their_name(tmp_path):
    fill(tmp_path, "notes_pump7.wav", ".hidden.wav", notes_txt="Pump 7, 1480 rpm\n", a_png="")
    np.savetxt(tmp_path / "notes_pump8.txt", X)
    rows = shown(tmp_path)
    assert [row["file"][-9:] for row in rows] == ["pump7.wav", "pump8.txt"]
    assert rows[0]["note"].endswith("a.png, notes.txt")


def test_neither_a_link_back_up_nor_a_second_manifest_repeats_a_recording(tmp_path):
    fill(tmp_path, "sub/a.wav", "sub/b.wav", a_csv="file\nsub/a.wav\n", b_csv="file\nsub/a.wav\n")
    (tmp_path / "sub/up").symlink_to(tmp_path)
    assert [entry.path.name for entry in list_entries(tmp_path)] == ["a.wav", "b.wav"]


def test_a_label_wins_over_dates_but_contradicts_no_label(tmp_path):
    fill(tmp_path, "dated/2026-11/a.wav", "dated/2026-12-03/b.wav", "named/inner/a.wav")
    assert set(labels(tmp_path / "dated").values()) == {""}
    assert set(labels(tmp_path / "dated", "Healthy").values()) == {"healthy"}
    assert labels(tmp_path / "named", "INNER") == {"a.wav": "inner"}
    assert labels(tmp_path / "named/inner", "healthy") == {"a.wav": "healthy"}
    with pytest.raises(FaultclError, match="the subfolders say inner"):
        list_entries(tmp_path / "named", "healthy")
    fill(tmp_path, list_csv="file,label\nnamed/inner/a.wav,inner\n")
    with pytest.raises(FaultclError, match="has a label already"):
        list_entries(tmp_path / "list.csv", "healthy")


def test_paths_and_arrays_mix_and_a_copy_is_named(tmp_path):
    data = [fill(tmp_path, "a.wav") / "a.wav", Recording("copy", X, 12000), Recording("b", -X, 100)]
    first, second = read_labelled(list_entries(data, "Ok"), Problems(), None, None)
    assert (first.label, second.label, second.rate_hz) == ("ok", "ok", 100)
    assert first.notes == ("copy has the same samples, and counts once",)
    with pytest.raises(FaultclError, match=r"Recording\(name"):
        list_entries(X)
    with pytest.raises(FaultclError, match="NaN"):
        list_entries(Recording("c", X * np.nan, 100))[0].read()


def test_a_channel_that_is_not_the_one_asked_for_is_said(tmp_path):
    np.savez(tmp_path / "a.npz", x=X, y=-X, fs=1000)
    fill(tmp_path, "b.wav", list_csv="file,channel\na.npz,y\nb.wav,\n")
    listed, mono = (entry.read(channel="x") for entry in list_entries(tmp_path))
    assert (listed.channel, mono.channel) == ("y", "1")
    assert "not --channel 'x'" in listed.notes[0]
    assert "its only one" in mono.notes[0]


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("2004.02.12.10.32.39", (2004, 2, 12, 10, 32, 39)),
        ("pump7_2026-11-03.wav", (2026, 11, 3)),
        ("20261103_1405.csv", (2026, 11, 3, 14, 5)),
        ("REC20261103140501.wav", (2026, 11, 3, 14, 5, 1)),
        ("2026-11-03_1500rpm.csv", (2026, 11, 3)),
        ("03-11-2026.wav", None),
        ("sn20269999.wav", None),
        ("2026-11-03_to_2026-11-05.wav", None),
    ],
)
def test_dates_in_names(name, date):
    assert date_in_name(name) == (date and datetime(*date))


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        ("2026-11-03T14:05:00+01:00", (2026, 11, 3, 14, 5)),
        ("03.11.2026 14:05", (2026, 11, 3, 14, 5)),
        ("3 Nov 2026", (2026, 11, 3)),
        ("11/23/2026", (2026, 11, 23)),
        ("03/11/2026", None),
        ("14:05", None),
        ("5", None),
    ],
)
def test_dates_in_cells(cell, date):
    assert date_in_cell(cell) == (date and datetime(*date))


def test_the_manifests_date_comes_first_and_a_doubtful_one_is_said(tmp_path):
    manifest = "file,date,time\n20200101.wav,2026-11-03,9:30\nb.wav,03/11/2026,\n"
    first, second = list_entries(fill(tmp_path, "20200101.wav", "b.wav", list_csv=manifest))
    assert first.read().taken == datetime(2026, 11, 3, 9, 30)
    assert second.read().taken is None
    assert "'03/11/2026' is not clear" in second.read().notes[0]
    fill(tmp_path, list_csv="file,date\nb.wav,03/11/2026\n20200101.wav,24/11/2026\n")
    assert list_entries(tmp_path)[0].read().taken == datetime(2026, 11, 3)
