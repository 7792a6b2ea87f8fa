"""Where a table's samples start and end, and what each of its columns holds."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from faultcl_lib.data.files.clocks import rises
from faultcl_lib.data.files.rates import rates_in
from faultcl_lib.data.files.text import CLOCK, NUMBER, is_value, split_line
from faultcl_lib.errors import FaultclError

_TELLING_ROWS = 100
_FOOT_LINES = 100
# What stands where a sample was lost or mangled. Any other word belongs to a line of text.
_DAMAGED = re.compile(
    r"#N/A|#[A-Z/0]+[!?]|n/?a|null|\(?-?\d+([\s,.']\d{3})*([.,]\d+)?[-)]?", re.IGNORECASE
)
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}")
_DECORATED = re.compile(r"\W{0,2}(\d{1,3}([ ,.']\d{3})*|\d+)[.,]\d+ ?[^\d.,]{0,6}\d?")  # 0.12 g


@dataclass(frozen=True)
class Layout:
    """The form of a row of samples. Columns are counted from 0."""

    separator: str
    decimal: str
    width: int  # cells in a row, empty ones included
    columns: list[int]  # those that hold numbers or times of day
    clocks: set[int]  # those with times of day
    rising: set[int]
    dense: set[int]  # those with a value in nearly every row
    doubtful: dict[int, str]  # columns of numbers in a form that is not read, and why
    filled_width: int  # cells in a row, without the empty ones at its end

    def is_sample(self, cells: list[str]) -> bool:
        """Whether a row is one of samples, if perhaps a damaged one."""
        own = [cells[j] for j in self.columns if j < len(cells) and cells[j]]
        return bool(own) and all(is_value(cell) or _DAMAGED.fullmatch(cell) for cell in own)

    def is_whole(self, cells: list[str]) -> bool:
        return all(j < len(cells) and is_value(cells[j]) for j in self.dense)


def _column(rows: list[list[str]], j: int) -> list[str]:
    return [cells[j] for cells in rows if j < len(cells) and cells[j]]


def _grouped(numbers: list[str]) -> str:
    """A cell such as 1,281 among whole numbers such as 640, where the mark is no decimal one."""
    marked = [cell for cell in numbers if "," in cell or "." in cell]
    hundreds = [cell for cell in numbers if re.fullmatch(r"-?\d{3}", cell)]
    among_whole = len(hundreds) > len(numbers) / 10
    return marked[0] if marked and among_whole and all(map(_THOUSANDS.fullmatch, marked)) else ""


def find_layout(rows: list[list[str]], separator: str) -> Layout:
    """The layout of the last of a file's first rows, which are past whatever stands above them."""
    rows = [cells for cells in rows if any(map(is_value, cells))]
    rows = rows[len(rows) // 2 :][-_TELLING_ROWS:]
    if not rows:
        raise FaultclError("it holds no columns of numbers")
    width = Counter(map(len, rows)).most_common(1)[0][0]
    columns, clocks, rising, dense, doubtful, decimal = [], set(), set(), set(), {}, "."
    for j in range(width):
        cells = _column(rows, j)
        numbers = [cell for cell in cells if NUMBER.fullmatch(cell)]
        times = [cell for cell in cells if CLOCK.fullmatch(cell)]
        # A column with a few numbers is a damaged channel, to be reported, and not one of text.
        if len(numbers) + len(times) <= len(rows) / 10:
            if sum(bool(_DECORATED.fullmatch(cell)) for cell in cells) > len(rows) / 2:
                doubtful[j] = f"has {cells[0]!r}, not a plain number"
            continue
        columns.append(j)
        if len(numbers) + len(times) > 0.9 * len(rows):
            dense.add(j)
        if len(times) > len(numbers):
            clocks.add(j)
            rising.add(j)
            continue
        if grouped := _grouped(numbers):
            doubtful[j] = f"has {grouped!r}; save it without thousands separators"
        if any("," in cell for cell in numbers):
            decimal = ","
        values = np.array([float(cell.replace(",", ".")) for cell in numbers])
        if rises(values) or (values == values[0]).all():  # a coarse clock may stand still here
            rising.add(j)
    if not columns:
        raise FaultclError("it holds no columns of numbers")
    filled = [j for j in range(width) if len(_column(rows, j)) > len(rows) / 10]
    return Layout(
        separator, decimal, width, columns, clocks, rising, dense, doubtful, filled[-1] + 1
    )


def _numbers_the_columns(cells: list[str], below: list[str]) -> bool:
    """Whether a row is the header ``0,1,2`` that pandas writes for nameless columns."""
    numbers = [cell for cell in cells if cell]
    counted = any(numbers == [str(i + n) for i in range(len(numbers))] for n in (0, 1))
    return counted and len(numbers) > 1 and (len(numbers) > 4 or not all(map(str.isdigit, below)))


def find_start(rows: list[list[str]], layout: Layout) -> int:
    """The first line of samples: the first of three in a row that reach the last column."""
    filled = [i for i, cells in enumerate(rows) if any(cells)]
    reach = max(layout.dense, default=0)
    samples = [len(rows[i]) > reach and layout.is_sample(rows[i]) for i in filled]
    if sum(samples) < min(3, len(filled) / 2) or not any(samples):
        raise FaultclError("it holds no columns of numbers")
    first = next((n for n in range(len(filled)) if all(samples[n : n + 3])), samples.index(True))
    if filled[first + 1 :] and _numbers_the_columns(rows[filled[first]], rows[filled[first + 1]]):
        first += 1
    return filled[first]


def _may_be_spoilt(cells: list[str], layout: Layout) -> bool:
    """Whether a row could be one of samples with a word in it, as ``start,0.12`` or ``0,ERR``."""
    if len(cells) != layout.width or layout.is_sample(cells) or rates_in(" ".join(cells)):
        return False
    numbers = [j for j in layout.dense if NUMBER.fullmatch(cells[j])]
    return any(j in layout.rising or not cells[j].isdigit() for j in numbers)


def doubts_about_start(above: list[list[str]], layout: Layout) -> list[str]:
    """A note if the rows above the first line of samples could hold samples too."""
    filled = [cells for cells in above if any(cells)]
    false_start = any(layout.is_sample(cells) and layout.is_whole(cells) for cells in filled[:-1])
    if false_start or (filled and _may_be_spoilt(filled[-1], layout)):
        return [f"the numbers above line {len(above) + 1} were not taken for samples"]
    return []


def find_end(text: str, start: int, layout: Layout, rows: list[list[str]]) -> tuple[int, list[str]]:
    """Where the samples end, and a note on a footer or a cut line after them."""
    shortest = min((len(cells[-1]) for cells in rows if len(cells) == layout.width), default=0)
    end, dropped = len(text), list[str]()
    while end > start:
        if len(dropped) == _FOOT_LINES:  # no footer, but trouble that the rows will report
            return len(text), []
        begin = max(start, text.rfind("\n", start, end - 1) + 1)
        line = text[begin:end]
        cells = split_line(line, layout.separator)
        if layout.is_sample(cells):
            # Writing may have stopped between two numbers, or inside the last.
            too_few_digits = not line.endswith("\n") and len(cells[-1]) < shortest
            if dropped or (layout.is_whole(cells) and not too_few_digits):
                break
        if any(cells):
            dropped.append(line.strip())
        end = begin
    if not dropped:
        return end, []
    lines = "its last line was" if len(dropped) == 1 else f"its last {len(dropped)} lines were"
    return end, [f"{lines} left out: {dropped[-1][:60]!r}"]
