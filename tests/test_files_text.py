"""Text tables: each layout holds X, and the test knows the right channel and rate."""

import re
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from faultcl_lib.data.files import rows
from faultcl_lib.data.files.listing import list_entries
from faultcl_lib.errors import FaultclError

X = np.random.default_rng(0).normal(0, 0.2, 600).round(5)
Y = np.random.default_rng(1).normal(0, 0.2, 600).round(5)
T = np.arange(600) / 12000


def shown(data, rate_hz=None, channel=None):
    return [row for entry in list_entries(data) for row in entry.rows(rate_hz, channel)]


def lines(template, decimal=".", part=slice(None)):
    rows = [
        template.format(i=i, t=t, ms=1000 * t, x=x, y=y)
        for i, (t, x, y) in enumerate(zip(T, X, Y, strict=True))
    ]
    return "\n".join(rows[part]).replace(".", decimal) + "\n"


def read(path, channel=None):
    return list_entries(path)[0].read(rate_hz=1000, channel=channel)


def saved(tmp_path, text, encoding="utf-8", newline=None):
    (path := tmp_path / "run.CSV").write_text(text, encoding, newline=newline)
    return path


TX, XY, TXY = lines("{t:.9f},{x}"), lines("{x},{y}"), lines("{t:.9f},{x},{y}")
SIDE = '"Record Length",600,Points\n"Sample Interval",8.33333e-5,s\nHorizontal Units,s,\n'
SIDE = [*SIDE.splitlines(), *[",,"] * 597]
TEXTS = {  # the text, the channel that holds X, the rate
    "bare": (lines("{x}"), "1", None),
    "header": ("acc\n" + lines("{x}"), "acc", None),
    "time": ("time,acc\n" + TX, "acc", 12000),
    "time last": ("acc,Time [s]\n" + lines("{x},{t:.9f}"), "acc", 12000),
    "rounded time": ("t,acc\n" + lines("{t:.6f},{x}"), "acc", 12000),
    "milliseconds": ("Time (ms)\tAcc (g)\n" + lines("{ms:.6f}\t{x}"), "Acc (g)", 12000),
    "unit row": ("Time;Acc\nms;g\n" + lines("{ms:.6f};{x}", ","), "Acc", 12000),
    "nameless time": (TX, "2", 12000),
    "spaces": ("# time acc\n" + lines("  {t:.9f}   {x}"), "acc", 12000),
    "spaces and units": ("Time [ms]  Acc [g]\n" + lines("{ms:.6f} {x}"), "Acc [g]", 12000),
    "commas and spaces": ("time, acc\n" + lines("{t:.9f}, {x}"), "acc", 12000),
    "index": (",acc\n" + lines("{i},{x}"), "acc", None),
    "index with no header cell": ('"acc","y"\n' + lines('"{i}",{x},{y}'), "acc", None),
    "numbered columns": ("0,1\n" + XY, "1", None),
    "time that counts rows": ("time,acc\n" + lines("{i},{x}"), "acc", None),
    "clock": ("Timestamp,acc\n" + lines("2026-03-01 10:00:{t:012.9f},{x}"), "acc", 12000),
    "date and clock": ("d;t;acc\n" + lines("01/03/2026;10:00:{t:012.9f};{x}", ","), "acc", 12000),
    "decimal commas": ("Zeit;Wert\n" + lines("{t:.9f};{x}", ","), "Wert", 12000),
    "decimal commas alone": (lines("{x}", ","), "1", None),
    "quoted": ('"time","acc"\n' + lines('"{t:.9f}","{x}"'), "acc", 12000),
    "quoted decimal commas": ("time,acc\n" + lines('"{t:.9f}","{x}"', ","), "acc", 12000),
    "metadata": ("Pump 7\nSample rate: 12 kHz\nGain,10\n\nacc\n" + lines("{x}"), "acc", 12000),
    "metadata cells": ("File;a.csv\nFs [Hz];12000\nno;acc\n" + lines("{i};{x}"), "acc", 12000),
    "metadata under its names": ("Device,Fs\nDAQ,12000\nacc,y\n" + XY, "acc", 12000),
    "metadata and no header": ("Device,DAQ\nGain,10\n" + TX, "2", 12000),
    "metadata to the left": (
        "\n".join(map(",".join, zip(SIDE, TX.split(), strict=True))),
        "5",
        12000,
    ),
    "a column of the rate": ("acc,sample_rate\n" + lines("{x},12000"), "acc", 12000),
    "empty rows": ("time,acc,\n,,\n" + lines("{t:.9f},{x},\n") + ",,\n", "acc", 12000),
    "minus signs": ("time,acc\n" + TX.replace("-", "\u2212"), "acc", 12000),
    "dashes for units": ("time,acc\n-,-\n" + TX, "acc", 12000),
    "a rule under the header": ("acc  y\n---  ---\n" + lines("{x}  {y}"), "acc", None),
    "text column": ("time,acc,state\n" + lines("{t:.9f},{x},OK"), "acc", 12000),
    "separators in text": ("acc,state\n" + lines("{x},3 Mar 2026; a|b"), "acc", None),
    "month names": ("when,acc\n" + lines("4 Mar 2026 10:00:{t:012.9f},{x}"), "acc", 12000),
    "settings after the names": (
        "N,acc,y,T0,Increment\nSequence,V,V,0,8.33333e-5\n" + lines("{i},{x},{y}"),
        "acc",
        12000,
    ),
    "a word before the names": ("#DATA,t,acc,y\n" + TXY, "acc", 12000),
    "a word before names with no time": ("Columns:,acc,y\n" + XY, "acc", None),
    "a comment after the names": ("acc,y,comment\n" + XY, "acc", None),
    "names far above": (
        "Names,acc,y\nOn,yes,no\nGain,1,2\nDATA\n" + lines("{x},{y},"),
        "acc",
        None,
    ),
    "a name too many": ("left,right,top\n" + XY, "1", None),
    "a word and a colon before the names": ("# Columns: acc,y\n" + XY, "acc", None),
    "a legend over a nameless clock": ("Legend,acc,y\nGain,1,2\n" + TXY, "acc", 12000),
    "numbered inputs": ("x-axis,1,2\nsecond,Volt,Volt\n" + TXY, "1", 12000),
    "aligned names": ("Time  Acc X  Acc Y\n" + TXY.replace(",", "  "), "Acc X", 12000),
    "a sentence": ("# we log time, x and y\n" + TXY.replace(",", " "), "2", 12000),
    "tuples": (lines("({x}, {y})"), "1", None),
    "a list": (str(X.tolist()), "1", None),
    "a word for the first time": ("time,acc\nstart,0.123\n" + TX, "acc", 12000),
    "a word for the first sample": ("time,acc\n0,ERR\n" + TX, "acc", 12000),
    "a word after the first time of day": (
        "time,acc\n09:59:59.9999,ERR\n" + lines("10:00:{t:012.9f},{x}"),
        "acc",
        12000,
    ),
    "words after the first times of day": (
        "time;acc;y\n09:59:58;ERR;OVER\n09:59:59;ERR;ERR\n" + lines("10:00:{t:012.9f};{x};{y}"),
        "acc",
        12000,
    ),
    "a false start": ("1,2.5\nreset\n" + XY, "1", None),
    "metadata like a manifest": (
        "File,Date,Time\na.csv,2026-11-03,9:00\nacc,y\n" + XY,
        "acc",
        None,
    ),
    "long metadata": ("Gain 1: 10\n" * 288 + "acc\n" + lines("{x}", ","), "acc", None),
    "banner": ("starting up\n" + XY, "1", None),
    "a cut first line": ("17\n" + XY, "1", None),
    "stamps": ("9:00:00.0 -> acc y\n" + lines("10:00:{t:012.9f} -> {x} {y}"), "acc", 12000),
    "labels": ("ready\n" + lines("y = {y} g  acc = {x} g"), "acc", None),
    "labels and units": (lines("Accel X: {x}, Y: {y} m/s^2"), "Accel X", None),
    "labels and stamps": (lines("10:00:{t:012.9f} -> acc:{x}\ty:{y}"), "acc", 12000),
    "one row": (lines("{x}").replace("\n", ";"), "1", None),
    "a channel a row": (
        "fs=12000\ny,"
        + lines("{y}").replace("\n", ",")
        + "\nacc,"
        + lines("{x}").replace("\n", ","),
        "acc",
        12000,
    ),
    "comment at the end": ("acc\n" + lines("{x}") + "# stopped at 12:30\n", "acc", None),
    "footer": ("time,acc\n" + TX + "\nMean,0.01\nSamples: 600\n", "acc", 12000),
    "a last line cut between numbers": ("time,acc,y\n" + TXY + "0.05,0.1", "acc", 12000),
    "a last line cut in a number": ("time,acc\n" + TX + "0.05,-0", "acc", 12000),
    "padding": ("time,acc\n" + TX + "\0" * 500, "acc", 12000),
    "header again": (
        "Run 1\nt,acc\n"
        + lines("{t:.9f},{x}", part=slice(200))
        + "Run 2\nt,acc\n"
        + lines("{t:.9f},{x}", part=slice(200, None)),
        "acc",
        12000,
    ),
}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
@pytest.mark.parametrize("name", TEXTS)
def test_text_as_people_save_it(name, encoding, newline, tmp_path, monkeypatch):
    monkeypatch.setattr(rows, "_BLOCK", 4000)  # several blocks
    text, channel, rate_hz = TEXTS[name]
    path = saved(tmp_path, text, encoding, newline)
    (row,) = shown(path, channel=channel)
    assert (row["channel"], row["rate_hz"], row["samples"]) == (channel, rate_hz, 600)
    assert np.allclose(read(path, channel).signal, X)


@pytest.mark.parametrize(
    ("name", "note"),
    [
        ("footer", "last 2 lines were left out: 'Mean,0.01'"),
        ("header again", "header comes again at line 203"),
        ("a false start", "numbers above line 3"),
        ("a word for the first time", "numbers above line 3"),
        ("a word for the first sample", "numbers above line 3"),
        ("a word after the first time of day", "'09:59:59.9999,ERR' was not taken"),
        ("words after the first times of day", "'09:59:59;ERR;ERR' was not taken"),
        ("a name too many", "columns are numbered"),
    ],
)
def test_what_is_left_out_is_said(name, note, tmp_path):
    text, channel, _ = TEXTS[name]
    assert note in " ".join(read(saved(tmp_path, text), channel).notes)


@pytest.mark.parametrize(
    "above", ["time,acc", "Interval,0.001", "Channel,1", "0,1\n", "9:00:00,acc"]
)
def test_a_header_or_a_setting_is_not_reported_as_lost_samples(above, tmp_path):
    assert not read(saved(tmp_path, f"{above}\n" + lines("{i}e-3,{x}"))).notes


@pytest.mark.parametrize("above", ["09:59:59,acc", "09:59:59,boot\ntime,acc"])
def test_a_stamped_header_or_banner_is_not_reported_as_lost_samples(above, tmp_path):
    (row,) = shown(saved(tmp_path, f"{above}\n" + lines("10:00:{t:012.9f},{x}")))
    assert (row["channel"], row["note"]) == ("acc", "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "cp1252"])
def test_names_survive_their_encoding(encoding, tmp_path):
    text = "Zeit (µs);Stoß (m/s²)\n" + "".join(f"{50 * i};{x}\n" for i, x in enumerate(X))
    (row,) = shown(saved(tmp_path, text, encoding))
    assert (row["channel"], row["rate_hz"]) == ("Stoß (m/s²)", 20000)


def test_two_whole_numbers_or_one_with_a_decimal_comma(tmp_path):
    counts = np.round(500 + 300 * np.column_stack([X, Y])).astype(int)
    pairs = "".join(f"{a},{b}\n" for a, b in counts)
    assert (
        read(saved(tmp_path, "ADC ready\n" + pairs), "2").signal.tolist() == counts[:, 1].tolist()
    )
    near_gravity = "".join(f"9,{b}\n" for _, b in counts)
    assert np.allclose(read(saved(tmp_path, "az\n" + near_gravity)).signal, 9 + counts[:, 1] / 1000)
    with pytest.raises(FaultclError, match="one number or two"):
        read(saved(tmp_path, near_gravity))


@pytest.mark.parametrize("extras", [False, True])
def test_a_very_wide_table_holds_windows(extras, tmp_path):
    windows = np.random.default_rng(0).normal(size=(20, 300))
    pd.DataFrame(windows).to_csv(path := tmp_path / "a.csv", header=extras, index=extras)
    assert read(path).cut == 300
    assert np.allclose(read(path).signal, windows.ravel())


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        ("just words\nand more\n", "no columns of numbers"),
        ("time\n" + lines("{t}"), "no signal"),
        ("acc\n" + lines("{x}") + "nan\n1\n", "sample 601"),
        ("t,acc\n" + TX + "0.05,\n0.06,1\n", "first is sample 601"),
        ("acc\n" + lines("{x}") + "overload\n1\n", "line 602, is 'overload', not a number"),
        ("t,acc\n" + TX + "buffer full\n0.06,1\n", "'buffer full'"),
        ("t,acc\n" + TX + "0.05,1,0.06,2\n0.07,1\n", "line 602 has too many columns"),
        ("acc\n" + lines("{x}") + "#DIV/0!\n1\n", "sample 601"),
        ("t,acc\n0,n/a\n" + TX, "sample 1 of column 'acc'"),
        ("t,acc\n" + re.sub(r"-([\d.]+)", r"(\1)", TX), "column 'acc'"),
        ("t,acc\n" + lines("{t:.9f},{x} g"), "not a plain number"),
        ("acc\nn/a\n" + lines("{x}"), "sample 1 of column 'acc'"),
        ("acc\n" + re.sub(r"-([\d.]+)", r"\1-", lines("{x}")), "sample 2 of column 'acc'"),
        ("acc\n\uff11\n" + lines("{x}"), "not a number"),
        ("t;acc\n" + "".join(f"{i};{8000 * x:,.0f}\n" for i, x in enumerate(X)), "thousands"),
        ("Frequency (Hz),Level\n" + lines("{i},{x}"), "spectrum"),
        ("X Units: kHz\n" + TX, "spectrum"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_text_is_refused_with_its_cause(text, reason, tmp_path):
    with pytest.raises(FaultclError, match=reason):
        read(saved(tmp_path, text))


def test_a_damaged_channel_spoils_no_other(tmp_path):
    path = saved(tmp_path, "acc,y\n" + XY + "1,ERR\n1,1\n")
    assert len(read(path, "acc").signal) == 602
    assert ["'ERR'" in row["note"] for row in shown(path)] == [False, True]


@pytest.mark.parametrize("header", ["time,acc", "\ufeffFile: run 7\r\ntime,acc"])
def test_a_large_table_takes_under_four_bytes_for_each_of_its_own(header, tmp_path):
    body = "".join(f"{i / 1000:.3f},{X[i % 600]:.2f}\r\n" for i in range(500_000))
    (path := tmp_path / "a.csv").write_bytes(f"{header}\r\n{body}".encode())
    read(saved(tmp_path, TX))  # the imports
    tracemalloc.start()
    recording = list_entries(path)[0].read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(recording.signal), recording.rate_hz) == (500_000, 1000)
    assert peak < 4 * path.stat().st_size
