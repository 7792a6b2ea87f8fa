"""Text tables and spreadsheets, as data loggers and people save them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from charset_normalizer import from_bytes

from faultcl_lib.data.files.channels import Contents, add_array, stated_rate
from faultcl_lib.errors import FaultclError

if TYPE_CHECKING:
    import pandas as pd

_HEAD_LINES = 300  # metadata may fill most of these
_TELLING_ROWS = 40
_MOST_CHANNELS = 255  # a wider table holds one window a row
# An empty row is skipped, but one that says "nan" is a lost sample and must be reported.
_BLANK_ALONE: dict[str, Any] = {"keep_default_na": False, "na_values": [""]}
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.IGNORECASE)
_CLOCK = re.compile(r"([\d./-]{8,10}[ T])?\d{1,2}:\d\d:\d\d([.,]\d+)?(Z|[-+][\d:]+)?")
_DAMAGED = re.compile(r"\d|^(#.*|n/?a|nan|[-+]?inf|null|-*)$", re.IGNORECASE)  # or a sound number
_COMMENT = re.compile(r"#(?!N/A|[A-Z/0]+[!?]).*")  # but not a spreadsheet's #DIV/0!
_UNIT = re.compile(r"[(\[]?([mu\u00b5n]?s|sec|m?g|m?v|m+/s.{0,2}|-)?[)\]]?", re.IGNORECASE)


def read_text(path: Path) -> str:
    """A text file's content, whatever its encoding."""
    match = from_bytes(path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise FaultclError("it is not a text file")
    return str(match).removeprefix("\ufeff")


def split_line(line: str, separator: str) -> list[str]:
    """The cells of a line. A space as the separator stands for any run of white space."""
    if separator == " ":  # a header may stand behind a comment sign
        return re.sub(r"^\s*[#%]\s+(?=[^\W\d])", "", line).split()
    cells = next(csv.reader([line], delimiter=separator), [])
    return [cell.strip() for cell in cells]


def _is_data(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return bool(filled) and all(_NUMBER.fullmatch(c) or _CLOCK.fullmatch(c) for c in filled)


def _start(rows: list[list[str]]) -> tuple[int, list[bool]]:
    """The first row of samples among filled rows, and which columns hold numbers."""
    numeric = [{j for j, cell in enumerate(cells) if _is_data([cell])} for cells in rows]
    # A column with a few numbers is a damaged channel, to be reported, and not one of text.
    last = numeric[len(rows) // 2 :][-_TELLING_ROWS:]
    columns = {j for j, n in Counter(j for row in last for j in row).items() if n > len(last) / 10}
    if not columns:
        raise FaultclError("it holds no columns of numbers")

    def is_sample(i: int) -> bool:  # a line of metadata has a word where a number belongs
        cells = [rows[i][j] for j in columns if j < len(rows[i])]
        fits = len(cells) == len(columns) and not stated_rate(" ".join(rows[i]))
        return fits and bool(numeric[i] & columns) and all(map(_DAMAGED.search, cells))

    samples = [is_sample(i) for i in range(len(rows))]
    first = next(
        i for i in range(len(rows)) if all(samples[i : i + 3]) or not any(samples[i + 1 :])
    )
    return first, [j in columns for j in range(max(columns) + 1)]


def _layout(rows: list[list[str]]) -> tuple[int, list[str]]:
    """The row at which the samples start, and the names of the columns that hold numbers."""
    filled = [i for i, cells in enumerate(rows) if any(cells)]
    first, numeric = _start([rows[i] for i in filled])
    above = [rows[i] for i in filled[max(0, first - 2) : first]]
    above = [cells for cells in above if len(cells) >= len(numeric) and not _is_data(cells)]
    names = [""] * len(numeric)
    if above and not stated_rate(" ".join(above[-1])):
        names = above[-1][: len(numeric)]
        if len(above) == 2 and all(_UNIT.fullmatch(name) for name in names):
            pairs = zip(above[0], (unit.strip("()[]-") for unit in names), strict=False)
            names = [f"{name} ({unit})" if unit else name for name, unit in pairs]
    names = [name.lstrip("#% ") or name or str(i + 1) for i, name in enumerate(names)]
    names = [f"{name} {i + 1}" if names.count(name) > 1 else name for i, name in enumerate(names)]
    return filled[first], [name if keep else "" for name, keep in zip(names, numeric, strict=True)]


def _numbers(column: "pd.Series", name: str, decimal: str) -> tuple[str, np.ndarray]:
    import pandas as pd

    if pd.api.types.is_numeric_dtype(column):
        return name, column.to_numpy(float)
    text = column.astype("string").str.strip().str.replace(decimal, ".")
    if _CLOCK.fullmatch(str(text.iloc[0])):
        clock = pd.to_datetime(text, errors="coerce", format="mixed", utc=True)
        return "time (s)", (clock - clock.iloc[0]).dt.total_seconds().to_numpy()
    values = pd.to_numeric(text, errors="coerce")
    if (bad := values.isna() & text.notna() & (text != "")).any():
        row = int(bad.to_numpy().argmax())
        raise FaultclError(
            f"sample {row + 1} of column {name!r} is {column.iloc[row]!r}, not a number"
        )
    return name, values.to_numpy(float, na_value=np.nan)


def _contents(table: "pd.DataFrame", names: list[str], above: list[str], decimal: str) -> Contents:
    table = table.dropna(how="all")
    contents = Contents(rate_hz=next(filter(None, map(stated_rate, above)), None))
    columns = [_numbers(table[i], name, decimal) for i, name in enumerate(names) if name]
    if len(columns) > _MOST_CHANNELS:
        windows = np.column_stack([values for _, values in columns])
        if (np.diff(windows[0, 1:]) == 1).all():
            windows = windows[1:]  # column numbers as a header
        if (np.diff(windows[:, 0]) == 1).all():
            windows = windows[:, 1:]  # row numbers
        add_array(contents, "", windows)
    else:
        contents.series = dict(columns)
    return contents


def _separator(lines: list[str]) -> str:
    samples = [line.strip() for line in lines if re.search(r"\d", line)][-20:]
    for separator in ";\t|":
        if samples and all(separator in line for line in samples[:-1] or samples):
            return separator
    if samples and all(re.fullmatch(r"[-+]?\d+(,\d+(e[-+]?\d+)?)?", s, re.I) for s in samples):
        # "0,25" could be one number or two. Two whole numbers have a header with two names,
        # or a sign after the comma; a decimal part has leading zeros or a steady "0" before it.
        header = [line for line in lines if line.strip() and not re.match(r"\s*[-+]?\d", line)][-1:]
        if any(re.search(r",0\d|^-0,", line) for line in lines) or (
            header and "," not in header[0]
        ):
            return ";"
    spaced = all(re.search(r"[^,\s]\s+[-+.\d]", _CLOCK.sub("0", line)) for line in samples)
    return " " if samples and spaced else ","


def read_delimited(path: Path) -> Contents:
    """CSV or text, with any common separator, decimal commas, and lines above the header."""
    import pandas as pd

    text = io.StringIO(read_text(path).replace("\u2212", "-"), newline=None)  # the minus sign
    lines = [line for _, line in zip(range(_HEAD_LINES), text, strict=False)]
    separator = _separator(lines)
    rows = [split_line(line, separator) for line in lines]
    start, names = _layout(rows)
    decimal = "," if any(re.search(r"\d,\d", c) for row in rows[start:] for c in row) else "."
    text.seek(0)
    for _ in range(start):
        text.readline()
    options: dict[str, Any] = {"sep": r"\s+" if separator == " " else separator, "decimal": decimal}
    width = max(map(len, rows[start:]))
    options |= _BLANK_ALONE
    body = io.StringIO(_COMMENT.sub("", text.read()))
    table = pd.read_csv(
        body, names=range(width), skipinitialspace=True, low_memory=False, **options
    )
    return _contents(table, names, lines[:start], decimal)


def read_spreadsheet(path: Path) -> Contents:
    """Every sheet that holds numbers. With several, a channel is named ``sheet.column``."""
    import pandas as pd

    found = {}
    sheets = pd.read_excel(path, None, header=None, engine="calamine", **_BLANK_ALONE)
    for sheet, table in sheets.items():
        head = table.head(_HEAD_LINES).astype("string").fillna("").to_numpy().tolist()
        rows = [[cell.strip() for cell in row] for row in head]
        if sum(map(_is_data, rows)) > len(rows) // 4 > 4:
            start, names = _layout(rows)
            above = [" ".join(row) for row in rows[:start]]
            found[sheet] = _contents(table.iloc[start:].infer_objects(), names, above, ",")
    if len(found) == 1:
        return next(iter(found.values()))
    series = {f"{s}.{name}": x for s, each in found.items() for name, x in each.series.items()}
    return Contents(series)
