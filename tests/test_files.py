import re

import h5py
import numpy as np
import pandas as pd
import pytest
import soundfile
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from faultcl_lib.data.files import formats
from faultcl_lib.data.files.formats import read_file
from faultcl_lib.data.files.listing import list_entries
from faultcl_lib.errors import FaultclError

X = np.random.default_rng(0).normal(0, 0.2, 600).round(5)
T = np.arange(600) / 12000


def lines(template, decimal="."):
    rows = (
        template.format(i=i, t=t, ms=1000 * t, x=x)
        for i, (t, x) in enumerate(zip(T, X, strict=True))
    )
    return "\n".join(rows).replace(".", decimal) + "\n"


TEXTS = {
    "bare": (lines("{x}"), None),
    "header": ("acc\n" + lines("{x}"), None),
    "time": ("time,acc\n" + lines("{t:.9f},{x}"), 12000),
    "time last": ("acc,Time [s]\n" + lines("{x},{t:.9f}"), 12000),
    "rounded time": ("t,acc\n" + lines("{t:.6f},{x}"), 12000),
    "milliseconds": ("Time (ms)\tAcc (g)\n" + lines("{ms:.6f}\t{x}"), 12000),
    "unit row": ("Time;Acc\nms;g\n" + lines("{ms:.6f};{x}", ","), 12000),
    "nameless time": (lines("{t:.9f},{x}"), 12000),
    "spaces": ("# time acc\n" + lines("  {t:.9f}   {x}"), 12000),
    "index": (",acc\n" + lines("{i},{x}"), None),
    "time that counts rows": ("time,acc\n" + lines("{i},{x}"), None),
    "clock": ("Timestamp,acc\n" + lines("2026-03-01 10:00:{t:012.9f},{x}"), 12000),
    "decimal commas": ("Zeit;Wert\n" + lines("{t:.9f};{x}", ","), 12000),
    "decimal commas alone": (lines("{x}", ","), None),
    "quoted": ('"time","acc"\n' + lines('"{t:.9f}","{x}"'), 12000),
    "metadata": ("Pump 7\nSample rate: 12 kHz\nGain,10\n\nacc\n" + lines("{x}"), 12000),
    "metadata cells": (
        "File;run.csv\nSampling Rate [Hz];12000\nno;acc\n" + lines("{i};{x}"),
        12000,
    ),
    "empty rows": ("time,acc,\n,,\n" + lines("{t:.9f},{x},\n") + ",,\n", 12000),
    "minus signs": ("time,acc\n" + lines("{t:.9f},{x}").replace("-", "\u2212"), 12000),
    "dashes for units": ("time,acc\n-,-\n" + lines("{t:.9f},{x}"), 12000),
    "metadata and no header": ("Device,DAQ\nGain,10\n" + lines("{t:.9f},{x}"), None),
    "comment at the end": ("acc\n" + lines("{x}") + "# stopped at 12:30\n", None),
    "text column": ("time,acc,state\n" + lines("{t:.9f},{x},OK"), 12000),
}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
@pytest.mark.parametrize("name", TEXTS)
def test_text_as_people_save_it(name, encoding, newline, tmp_path):
    text, rate_hz = TEXTS[name]
    (path := tmp_path / "run.CSV").write_text(text, encoding, newline=newline)
    samples, found = read_file(path)
    assert np.allclose(samples, X)
    assert found == (rate_hz and pytest.approx(rate_hz, rel=1e-4))


def write_v73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in (("run/acc", X[None]), ("run/Fs", [[12000.0]])):
            file.create_dataset(name, data=value).attrs["MATLAB_class"] = np.bytes_("double")
        file["run"].attrs["MATLAB_class"] = np.bytes_("struct")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_tdms(path):
    with TdmsWriter(path) as writer:
        writer.write_segment([ChannelObject("rig", "acc", X, {"wf_increment": 1 / 12000})])


WRITERS = {
    "a.wav": lambda p: soundfile.write(p, X, 12000, "FLOAT"),
    "a.xlsx": lambda p: pd.DataFrame({"time": T, "acc": X}).to_excel(p, startrow=2, startcol=1),
    "nested.mat": lambda p: savemat(p, {"rig": {"run": {"acc": X, "name": "x"}, "fs": 12000}}),
    "time.mat": lambda p: savemat(p, {"t": T, "acc": X[:, None], "rpm": 1500}),
    "v73.mat": write_v73,
    "a.npz": lambda p: np.savez(p, acc=X, sample_rate=12000),
    "a.npy": lambda p: np.save(p, np.column_stack([T, X])),
    "a.tdms": write_tdms,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_samples_and_rate_and_is_refused_when_cut(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    samples, rate_hz = read_file(path)
    assert np.allclose(samples, X)
    assert rate_hz == pytest.approx(12000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(FaultclError, match=r"truncated|damaged"):
        read_file(path)


@pytest.mark.parametrize("how", ["npy", "csv", "csv with header and index"])
def test_windows_that_are_already_cut(how, tmp_path):
    windows, path = np.random.default_rng(0).normal(size=(20, 300)), tmp_path / f"a.{how[:3]}"
    extras = "header" in how
    np.save(path, windows) if how == "npy" else pd.DataFrame(windows).to_csv(
        path, header=extras, index=extras
    )
    recording = list_entries(path)[0].read(rate_hz=1000)
    assert recording.cut == 300
    assert np.allclose(recording.signal, windows.ravel())


def test_channels_are_listed_and_chosen_by_name_or_word(tmp_path):
    savemat(path := tmp_path / "a.mat", {"X105_DE_time": X, "X105_FE_time": -X, "X105RPM": 1797})
    with pytest.raises(FaultclError, match="X105_DE_time, X105_FE_time"):
        read_file(path)
    with pytest.raises(FaultclError, match="could be any"):
        read_file(path, "time")
    assert np.allclose(read_file(path, "fe")[0], -X)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        ("just words\nand more\n", "no columns of numbers"),
        ("time\n" + lines("{t}"), "no signal"),
        ("acc\n" + lines("{x}") + "nan\n1\n", "sample 601"),
        ("t,acc\n" + lines("{t},{x}") + "0.05,\n", "first is sample 601"),
        ("acc\n" + lines("{x}") + "overload\n1\n", "'overload', not a number"),
        ("acc\n" + lines("{x}") + "#DIV/0!\n1\n", "sample 601"),
        ("t,acc\n0,n/a\n" + lines("{t},{x}"), "sample 1 of column 'acc'"),
        ("t,acc\n,1\n" + lines("{t},{x}"), "'t' has no value at sample 1"),
        ("acc,temp\n" + re.sub(r"-([\d.]+)", r"(\1)", lines("{x},20")), "column 'acc'"),
        ("t,acc\n" + lines("{t},{x}") + "9,1\n", "not evenly spaced"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_text_is_refused_with_its_cause(text, reason, tmp_path):
    (path := tmp_path / "a.csv").write_text(text)
    with pytest.raises(FaultclError, match=reason):
        read_file(path)


def test_pickles_and_oversized_files_are_refused(tmp_path, monkeypatch):
    np.save(path := tmp_path / "a.npy", np.array([{}, {}]), allow_pickle=True)
    with pytest.raises(FaultclError, match="allow_pickle"):
        read_file(path)
    monkeypatch.setattr(formats, "MOST_BYTES", 10)
    with pytest.raises(FaultclError, match="over the limit"):
        read_file(path)


@pytest.mark.parametrize(
    "text",
    [
        "file,label,rate_hz,bpfo\nsub/a.npy,inner,12000,3.5\n",
        "\ufeffOur pumps\r\n\r\nFile; LABEL ;Rate_Hz;BPFO;remark\r\n;;;;\r\n"
        "sub\\a.npy; Inner ;12000,0;3,5;ok\r\n",
    ],
)
def test_manifests_as_people_save_them(text, tmp_path):
    (tmp_path / "sub").mkdir()
    np.save(tmp_path / "sub/a.npy", X)
    (tmp_path / "list.csv").write_bytes(text.encode())
    for data in (tmp_path / "list.csv", tmp_path):
        (recording,) = (entry.read() for entry in list_entries(data))
        assert (recording.label, recording.rate_hz, recording.orders) == (
            "inner",
            12000,
            {"bpfo": 3.5},
        )


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("a.npy,", "states no sample rate"),
        ('a.npy,"12,000"', "plain positive"),
    ],
)
def test_a_rate_is_never_guessed(row, reason, tmp_path):
    np.save(tmp_path / "a.npy", X)
    soundfile.write(tmp_path / "a.wav", X, 12000)
    (tmp_path / "list.csv").write_text(f"file,rate_hz\n{row}\n")
    with pytest.raises(FaultclError, match=reason):
        list_entries(tmp_path / "list.csv")[0].read()
