"""Formats that have a library of their own. Each reader only reports what the file holds."""

import io
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from faultcl_lib.data.files.channels import SPECTRUM
from faultcl_lib.data.files.clocks import clock_rate
from faultcl_lib.data.files.contents import MOST_SAMPLES, Contents
from faultcl_lib.data.files.rates import Rate, from_step
from faultcl_lib.data.files.text import read_text
from faultcl_lib.errors import FaultclError

_TOO_LONG = f"it has more than the limit of {MOST_SAMPLES:,} samples"
_TRUNCATED = "it is truncated: its header promises more samples than it holds"


def _is_cut(log: str) -> bool:
    """libsndfile reads what is left of a cut-off file, and only logs the loss."""
    sizes = re.findall(r"(?m)^ *(?:data|SSND|riff|Riff size) : (\d+) \(should be (\d+)", log)
    # A recorder that cannot go back to its header leaves a length near 2 or 4 GiB there.
    return any(
        int(promised) > int(held) + 8 and not 0 <= -int(promised) % 2**31 <= 2**16
        for promised, held in sizes
    )


def _open_audio(path: Path) -> BinaryIO:
    """A recorder that lost power leaves a length of 0, which libsndfile would believe."""
    with path.open("rb") as file:
        start = file.read(512)
        if start.startswith(b"RIFF") and (place := start.find(b"data\0\0\0\0")) > 0:
            return io.BytesIO(start[: place + 4] + b"\xff" * 4 + start[place + 8 :] + file.read())
    return path.open("rb")  # not by name, which libsndfile may be unable to encode


def audio(path: Path) -> Contents:
    import soundfile

    with _open_audio(path) as stream, soundfile.SoundFile(stream) as file:
        if file.frames * file.channels > MOST_SAMPLES:
            raise FaultclError(_TOO_LONG)
        if _is_cut(file.extra_info):
            raise FaultclError(_TRUNCATED)
        samples = file.read(dtype="float32", always_2d=True)
        series = {str(number): x for number, x in enumerate(samples.T, start=1)}
        contents = Contents(series, [Rate(float(file.samplerate), "the header")])
        if len(samples) < 0.99 * file.frames or "lacks an end-of-stream" in file.extra_info:
            contents.notes.append("its end is cut off")
    return contents


def matlab(path: Path) -> Contents:
    from pymatreader import read_mat

    contents = Contents()
    contents.add_tree(read_mat(path))
    return contents


def numpy(path: Path) -> Contents:
    contents = Contents()
    with path.open("rb") as file:
        loaded = np.load(file, allow_pickle=False)
        contents.add_tree(loaded if isinstance(loaded, np.ndarray) else dict(loaded))
    return contents


def hdf5(path: Path) -> Contents:
    import h5py

    contents = Contents()

    def add(place: str, node: Any) -> None:
        name = place.replace("/", ".")
        for key, value in node.attrs.items():
            if np.size(value) == 1 and np.asarray(value).dtype.kind in "fiuUS":
                contents.add_property(name, key, np.asarray(value).item())
        if isinstance(node, h5py.Dataset) and node.size:
            if node.size > MOST_SAMPLES:
                raise FaultclError(_TOO_LONG)
            contents.add_tree(node[()], name)

    with h5py.File(path, "r") as file:
        add("", file)
        file.visititems(add)
    return contents


def parquet(path: Path) -> Contents:
    from pyarrow import parquet

    contents = Contents()
    with path.open("rb") as stream:
        file = parquet.ParquetFile(stream)
        if file.metadata.num_rows * file.metadata.num_columns > MOST_SAMPLES:
            raise FaultclError(_TOO_LONG)
        table = file.read()
    for name, column in zip(table.column_names, table.columns, strict=True):
        contents.add_tree(column.to_numpy(), name)
    for key, value in (table.schema.metadata or {}).items():
        contents.add_property("", key.decode(errors="replace"), value)
    return contents


def tdms(path: Path) -> Contents:
    from nptdms import TdmsFile

    file, contents = TdmsFile.read(path), Contents()
    if file.file_status.incomplete_final_segment:
        raise FaultclError("it is truncated: its last segment is incomplete")
    owners = {"": file}
    for group in file.groups():
        owners[group.name] = group
        for channel in group.channels():
            owners[name := f"{group.name}.{channel.name}"] = channel
            contents.add_tree(channel[:], name)
            if str(channel.properties.get("wf_xunit_string")).lower() == "hz":
                contents.faults[name] = SPECTRUM
    for scope, owner in owners.items():
        for key, value in owner.properties.items():
            if key == "wf_increment":
                rate = from_step(value, f"wf_increment={value:g}")
                if value != 1 or not contents.rates:  # a placeholder must not hide the group's rate
                    contents.rates.append(replace(rate, scope=scope))
            elif isinstance(value, str | int | float):
                contents.add_property(scope, key, value)
    return contents


def lvm(path: Path) -> Contents:
    """LabVIEW's measurement file. Its segments follow one another in time."""
    import lvm_read

    # Not lvm_read.read, which would unpickle a file that lies beside this one.
    file = lvm_read.read_str(read_text(path).rstrip() + "\n")
    contents, pieces = Contents(), dict[str, list[np.ndarray]]()
    for segment in (file[number] for number in range(file["Segments"])):
        if "Frequency" in segment.get("X_Dimension", []):
            raise FaultclError(SPECTRUM)
        names = segment["Channel names"]
        steps = segment.get("Delta_X", [])
        if names[0] == "X_Value":
            steps = [np.nan, *steps]
        for j, (name, values) in enumerate(zip(names, segment["data"].T, strict=False)):
            if name == "Comment" or (name == "X_Value" and j > 0):
                continue
            name = "time (s)" if name == "X_Value" else name
            if not name or names.count(name) > 1:
                name = f"{name} {j + 1}".strip()
            pieces.setdefault(name, []).append(values)
            if j < len(steps) and steps[j] > 0:
                rate = from_step(steps[j], f"Delta_X={steps[j]:g}")
                # LabVIEW may write only six decimals: 0.000039 for 25.6 kHz.
                slack = 5e-7 / steps[j] if round(steps[j], 6) == steps[j] else 0.0
                contents.rates.append(replace(rate, scope=name, slack=slack))
    contents.series = {name: np.concatenate(parts) for name, parts in pieces.items()}
    return contents


def uff(path: Path) -> Contents:
    """The Universal File Format's dataset 58. Its functions are numbered from 1."""
    import pyuff

    file, contents = pyuff.UFF(str(path)), Contents()
    places = [i for i, kind in enumerate(file.get_dataset_types()) if kind == 58]
    if not places:
        raise FaultclError("it has no whole dataset 58, which is the kind that holds samples")
    for number, place in enumerate(places, start=1):
        function = file.read_datasets(place)
        # Type 0 is "general", 1 a time response; abscissa 18 is frequency.
        if function["func_type"] > 1 or function["abscissa_spec_data_type"] == 18:
            contents.notes.append(f"its function {number} is no waveform, and was passed over")
            continue
        if len(function["data"]) < function["num_pts"]:
            raise FaultclError(_TRUNCATED)
        contents.series[str(number)] = function["data"][: function["num_pts"]].real
        if function["abscissa_spacing"] == 1:
            rate = from_step(function["abscissa_inc"], "the header")
        else:
            rate = clock_rate("time (s)", function["x"])
        contents.rates.append(replace(rate, scope=str(number)))
    if not contents.series:
        raise FaultclError(SPECTRUM)
    return contents
