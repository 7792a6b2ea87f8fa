"""Binary formats, and those with a library of their own."""

import io
import os
import pickle
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
import pyuff
import soundfile
from nptdms import ChannelObject, GroupObject, TdmsWriter
from scipy.io import savemat

from faultcl_lib.data.files import formats
from faultcl_lib.data.files.listing import list_entries
from faultcl_lib.errors import FaultclError

X = np.random.default_rng(0).normal(0, 0.2, 600).round(5)
T = np.arange(600) / 12000


def shown(data, rate_hz=None, channel=None):
    return [row for entry in list_entries(data) for row in entry.rows(rate_hz, channel)]


def read(path, **options):
    return list_entries(path)[0].read(**options)


def rates(path):
    return {row["channel"]: row["rate_hz"] for row in shown(path)}


def write_v73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in (("run/acc", X[None]), ("run/Fs", [[12000.0]])):
            file.create_dataset(name, data=value).attrs["MATLAB_class"] = np.bytes_("double")
        file["run"].attrs["MATLAB_class"] = np.bytes_("struct")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_hdf5(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("rig/acc", data=X).attrs["sampling_rate"] = "12 kHz"


def write_tdms(path, step=1 / 12000, **group):
    with TdmsWriter(path) as writer:
        channel = ChannelObject("rig", "acc", X, {"wf_increment": step})
        writer.write_segment([GroupObject("rig", group), channel])


def write_uff(path, binary=0, kind=1):
    place = {"rsp_node": 1, "rsp_dir": 1, "ref_node": 1, "ref_dir": 1}
    axes = {"abscissa_spacing": 1, "abscissa_spec_data_type": 17, "ordinate_spec_data_type": 12}
    axes |= {"orddenom_spec_data_type": 0}
    function = pyuff.prepare_58(binary=binary, func_type=kind, data=X, x=T, **place, **axes)
    pyuff.UFF(str(path)).write_datasets(function, mode="add")


def write_audio(path, kind):
    with path.open("wb") as file:
        soundfile.write(file, X, 12000, "FLOAT", format=kind)


STAMPS = pd.Timestamp("2026-03-01", tz="UTC") + pd.to_timedelta(T, "s")
WRITERS = {
    "a.wav": lambda p: write_audio(p, "WAV"),
    "rf64.wav": lambda p: write_audio(p, "RF64"),
    "a.w64": lambda p: write_audio(p, "W64"),
    "a.aiff": lambda p: write_audio(p, "AIFF"),
    "no_ending": lambda p: write_audio(p, "WAV"),
    "a.xlsx": lambda p: pd.DataFrame({"time": T, "acc": X}).to_excel(p, startrow=2, startcol=1),
    "nested.mat": lambda p: savemat(p, {"rig": {"run": {"acc": X, "name": "x"}, "fs": 12000}}),
    "time.mat": lambda p: savemat(p, {"t": T, "acc": X[:, None], "rpm": 1500, "gains": [1, 2, 1]}),
    "shaft.mat": lambda p: savemat(p, {"rate": 100, "acc": X, "sr": 12000}),
    "step.mat": lambda p: savemat(p, {"acc": X, "dt": 1 / 12000}),
    "v73.mat": write_v73,
    "a.npz": lambda p: np.savez(p, acc=X, sample_rate=12000),
    "a.npy": lambda p: np.save(p, np.column_stack([T, X])),
    "a.h5": write_hdf5,
    "a.parquet": lambda p: pd.DataFrame({"acc": X, "state": "ok"}, STAMPS).to_parquet(p),
    "a.tdms": write_tdms,
    "group.tdms": lambda p: write_tdms(p, 1.0, SampleRate=12000),
    "a.uff": write_uff,
    "binary.unv": lambda p: write_uff(p, binary=1),
    "uff.txt": write_uff,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_gives_its_samples_and_rate_and_is_refused_when_cut(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    recording = read(path)
    assert np.allclose(recording.signal, X)
    assert recording.rate_hz == 12000
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(FaultclError, match=r"truncated|damaged|no whole"):
        read(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
@pytest.mark.parametrize("name", ["a.wav", "a.xlsx", "step.mat", "a.h5", "a.parquet", "a.tdms"])
def test_a_name_in_latin_1(name, tmp_path):
    WRITERS[name](path := tmp_path / name)
    assert np.allclose(read(path.rename(tmp_path / (os.fsdecode(b"m\xfchle_") + name))).signal, X)


@pytest.mark.parametrize("length", [0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0])
def test_a_whole_wav_with_a_placeholder_length(length, tmp_path):
    soundfile.write(stream := io.BytesIO(), X, 12000, "PCM_16", format="WAV")
    data = bytearray(stream.getvalue())
    data[4:8] = min(length + 36, 0xFFFFFFFF).to_bytes(4, "little")
    data[40:44] = length.to_bytes(4, "little")
    (path := tmp_path / "a.wav").write_bytes(data)
    assert np.allclose(read(path).signal, X, atol=1e-4)


@pytest.mark.parametrize("name", ["a.mp3", "a.ogg"])
def test_compressed_audio(name, tmp_path):
    tone = 0.5 * np.sin(0.2 * np.arange(16000))
    soundfile.write(path := tmp_path / name, tone, 16000)
    recording = read(path)
    assert recording.rate_hz == 16000
    assert np.corrcoef(recording.signal, tone)[0, 1] > 0.99


@pytest.mark.parametrize("name", ["a.lvm", "a.txt"])
@pytest.mark.parametrize("times", ["No", "One"])
def test_labview_segments_follow_one_another(name, times, tmp_path):
    text = "LabVIEW Measurement\t\nSeparator\tTab\nDecimal_Separator\t;\n"
    text += f"X_Columns\t{times}\n***End_of_Header***\t\n"
    for part in np.split(np.arange(600), 2):
        text += "\t\nChannels\t2\t\t\nDelta_X\t0.000250\t0.000250\t\n***End_of_Header***\t\t\t\n"
        text += "X_Value\tforce\tacc\tComment\n"
        text += "".join(f"{i / 4000 if times == 'One' else ''}\t{-X[i]}\t{X[i]}\n" for i in part)
    (path := tmp_path / name).write_text(text.replace(".", ",").replace(";", ","), newline="\r\n")
    (tmp_path / f"{name}.pkl").write_bytes(pickle.dumps("must never be opened")[:-1])
    assert rates(path) == {"force": 4000, "acc": 4000}
    assert np.allclose(read(path, channel="acc").signal, X)


def test_placeholders_and_shaft_speeds_yield_to_the_user(tmp_path):
    write_tdms(tmp_path / "a.tdms", 1.0)
    savemat(tmp_path / "b.mat", {"acc": X, "rate": 25})
    assert [row["rate_hz"] for row in shown(tmp_path)] == [None, None]
    assert [row["rate_hz"] for row in shown(tmp_path, 5000)] == [5000, 5000]


def test_each_channel_has_the_rate_of_its_own_group(tmp_path):
    groups = {"a": {"x": X, "fs": 1000}, "b": {"x": X, "t": T}, "c": {"x": X[:99]}}
    savemat(path := tmp_path / "a.mat", groups)
    assert rates(path) == {"a.x": 1000, "b.x": 12000, "c.x": None}


def test_an_array_of_structs_names_its_channels(tmp_path):
    fields = [("name", "O"), ("data", "O"), ("fs", "O")]
    channels = np.array([("torque", X[:99], 200), ("acc", X, 8000)], fields)
    savemat(path := tmp_path / "a.mat", {"ch": channels})
    assert rates(path) == {"ch.torque": 200, "ch.acc": 8000}


def test_sheets_are_named_and_one_may_give_the_rate(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as book:
        pd.DataFrame([["Sample rate", 2, "kHz"]]).to_excel(book, sheet_name="Info", index=False)
        for sheet in ("DE", "FE"):
            pd.DataFrame({"acc": X}).to_excel(book, sheet_name=sheet)
    assert rates(path) == {"DE.acc": 2000, "FE.acc": 2000}


def test_windows_that_are_already_cut(tmp_path):
    np.save(path := tmp_path / "a.npy", X.reshape(20, 30))
    recording = read(path, rate_hz=1000)
    assert recording.cut == 30
    assert np.allclose(recording.signal, X)


def test_channels_are_listed_and_chosen_by_name_or_word(tmp_path):
    savemat(path := tmp_path / "a.mat", {"X105_DE_time": X, "X105_FE_time": -X, "fs": 12000})
    with pytest.raises(FaultclError, match="X105_DE_time, X105_FE_time"):
        read(path)
    with pytest.raises(FaultclError, match="could be any"):
        read(path, channel="time")
    with pytest.raises(FaultclError, match="the model's channel 'BA'"):
        read(path, default_channel="BA")
    assert read(path, default_channel="de").channel == "X105_DE_time"
    assert np.allclose(read(path, channel="fe", default_channel="de").signal, -X)


def test_what_cannot_be_read_gets_advice(tmp_path, monkeypatch):
    write_uff(tmp_path / "spectrum.uff", kind=2)
    np.save(tmp_path / "pickle.npy", np.array([{}, {}]), allow_pickle=True)
    (tmp_path / "memo.m4a").write_bytes(b"\0\0\0\x18ftypM4A ")
    (tmp_path / "raw.bin").write_bytes(X.tobytes())
    advice = {"spectrum.uff": "spectrum", "pickle.npy": "allow_pickle", "memo.m4a": "ffmpeg -i"}
    for name, reason in (advice | {"raw.bin": "its type is not"}).items():
        with pytest.raises(FaultclError, match=reason):
            read(tmp_path / name)
    monkeypatch.setattr(formats, "MOST_BYTES", 10)
    with pytest.raises(FaultclError, match="over the limit"):
        read(tmp_path / "pickle.npy")
