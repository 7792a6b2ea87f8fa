"""A table's rows as numbers, a block at a time, so that memory stays near the file's size."""

import re
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv

from faultcl_lib.data.files.contents import Contents
from faultcl_lib.data.files.headers import stated_rates
from faultcl_lib.data.files.layout import Layout
from faultcl_lib.data.files.text import CLOCK, NUMBER, TIME_OF_DAY, is_value, split_line
from faultcl_lib.errors import FaultclError

_BLOCK = 1 << 20  # characters
_COMMENT = re.compile(r"(^\s*(%|//)|#(?!N/A|[A-Z/0]+[!?])).*")  # but not a spreadsheet's #DIV/0!


def _blocks(text: str, start: int, end: int) -> Iterator[str]:
    while start < end:
        stop = text.find("\n", start + _BLOCK, end) + 1 or end
        yield text[start:stop]
        start = stop


def _form(line: str) -> str:
    """A line without its digits: a header that is written again has a new date."""
    return re.sub(r"[\d\s]+", "", line)


def _single_spaced(block: str) -> str:
    block = block.replace("\t", " ").replace("\r", "")
    while "  " in block:
        block = block.replace("  ", " ")
    return block.replace("\n ", "\n").replace(" \n", "\n").strip(" ")


def _seconds(stamps: pa.ChunkedArray) -> np.ndarray:
    """Times of day as seconds since midnight. The date, in whatever order, is not needed."""
    parts = compute.extract_regex(stamps, TIME_OF_DAY)
    total = np.zeros(len(stamps))
    for part, seconds in (("h", 3600), ("m", 60), ("s", 1)):
        digits = compute.replace_substring_regex(compute.struct_field(parts, part), "[,:]", ".")
        total += seconds * compute.utf8_lpad(digits, 1, "0").cast(pa.float64()).to_numpy()
    return total


class Rows:
    """Reads the rows of one table into ``contents``."""

    def __init__(self, layout: Layout, names: dict[int, str], above: list[str]) -> None:
        self.layout, self.names, self.contents = layout, names, Contents()
        self._header_forms = {_form(line) for line in above if re.search(r"[^\W\d]|[-=*]{3}", line)}
        self._count = 0  # rows read so far

    def read(self, text: str, start: int, end: int) -> Contents:
        """Sound blocks go straight to the parser. Any other is first gone through by line."""
        layout, most = self.layout, text.count("\n", start, end) + 1
        precise = layout.rising  # a clock needs more digits than a signal
        arrays = {j: np.empty(most, float if j in precise else np.float32) for j in layout.columns}
        line = text.count("\n", 0, start) + 1
        for block in _blocks(text, start, end):
            try:
                plain = _single_spaced(block) if layout.separator == " " else block
                table = self._parse(plain, layout.separator, layout.decimal)
            except pa.ArrowInvalid:
                table = self._parse(self._sifted(block, line), "\t", ".")
            stop = self._count + len(table)
            for j, column in zip(layout.columns, table.columns, strict=True):
                values = _seconds(column) if j in layout.clocks else column.to_numpy()
                with np.errstate(over="ignore"):  # infinite, and reported as that
                    arrays[j][self._count : stop] = values
            self._count, line = stop, line + block.count("\n")
        for j, values in arrays.items():
            values = values[: self._count]
            if j in layout.clocks and np.nanmax(values) - np.nanmin(values) > 6 * 3600:
                values = np.unwrap(values, period=12 * 3600)  # past noon or midnight
            self.contents.series[self.names[j]] = values
        return self.contents

    def _parse(self, block: str, separator: str, decimal: str) -> pa.Table:
        layout = self.layout
        types = {
            str(j): pa.string() if j in layout.clocks else pa.float64() for j in layout.columns
        }
        data = (block + "\n").encode()
        table = csv.read_csv(
            pa.py_buffer(data),
            csv.ReadOptions(
                column_names=[str(j) for j in range(layout.width)],
                block_size=len(data) + 1,
                use_threads=False,
            ),
            csv.ParseOptions(delimiter=separator),
            csv.ConvertOptions(
                column_types=types,
                include_columns=list(types),
                null_values=[""],  # an empty row is skipped, but "nan" is a lost sample
                strings_can_be_null=True,
                decimal_point=decimal,
            ),
        )
        if all(column.null_count for column in table.columns):
            filled = [column.is_valid().to_numpy() for column in table.columns]
            table = table.filter(np.any(filled, axis=0))
        return table

    def _sifted(self, block: str, first_line: int) -> str:
        """The block as a sound table, without its comments and repeated headers."""
        layout, kept = self.layout, list[str]()
        for number, line in enumerate(block.split("\n"), start=first_line):
            cells = split_line(_COMMENT.sub("", line), layout.separator)
            sample = self._count + len(kept) + 1
            if not layout.is_whole(cells) and any(cells) and _form(line) in self._header_forms:
                self.contents.rates += stated_rates([line], layout.separator)
                if not self.contents.notes:
                    self.contents.notes.append(f"its header comes again at line {number}")
            elif any(cells):
                if any(map(is_value, cells[layout.width :])):
                    raise FaultclError(f"line {number} has too many columns: {line[:80]!r}")
                row = [""] * layout.width
                if not any(map(is_value, cells)):  # a message where samples belong spoils them all
                    cells = [line.strip()] * layout.width
                for j in layout.columns:
                    row[j] = self._cell(cells[j] if j < len(cells) else "", j, sample, number)
                kept.append("\t".join(row))
        return "\n".join(kept)

    def _cell(self, cell: str, j: int, sample: int, line: int) -> str:
        if not cell or (CLOCK if j in self.layout.clocks else NUMBER).fullmatch(cell):
            return cell.replace(",", ".")
        name = self.names[j]
        fault = (
            f"sample {sample} of column {name!r}, in line {line}, is {cell[:40]!r}, not a number"
        )
        self.contents.faults.setdefault(name, fault)
        return "nan"
