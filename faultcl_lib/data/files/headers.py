"""What the lines above a table say: the names of its columns, and its rate."""

import re
from itertools import pairwise

from faultcl_lib.data.files.channels import SPECTRUM
from faultcl_lib.data.files.clocks import may_be_time
from faultcl_lib.data.files.layout import Layout, is_value
from faultcl_lib.data.files.rates import SECONDS, Rate, rates_in
from faultcl_lib.data.files.text import NUMBER, split_line
from faultcl_lib.errors import FaultclError

_COMMENT_SIGN = re.compile(r"^\s*(?:[#%]+|//)\s*(?=[^\W\d]|\")")
_UNIT = re.compile(
    rf"[(\[].*[)\]]|{'|'.join(SECONDS)}|m?g|m?v|m?volts?|[mc]?m/s.{{0,2}}|k?hz|rpm|pa|n|nm|\W?c|a"
    r"|counts?|lsb|sequence|units?:?|-|",
    re.IGNORECASE,
)
_INTRODUCES = re.compile(  # the word before a list of names
    r"\W*(headers?|legend|(column|channel|signal)?[ _]?(name|title|label)s?|columns|channels)"
    r"|\W*fields|.*:",
    re.IGNORECASE,
)
_REMARK = re.compile(r"(comment|note|remark|event|marker|annotation)s?", re.IGNORECASE)
_AXIS_IN_HZ = re.compile(
    r"\b(horizontal|x|abscissa)[ _-]?(axis)?[ _]?(units?|dimension|domain)\W+([km]?hz|frequency)\b",
    re.IGNORECASE,
)


def _cells(line: str, separator: str) -> list[str]:
    cells = split_line(_COMMENT_SIGN.sub("", line), separator)
    while cells and not cells[-1]:
        cells.pop()
    return cells


def stated_rates(lines: list[str], separator: str) -> list[Rate]:
    """The rates in lines of metadata, with the value beside its name or under it."""
    if any(map(_AXIS_IN_HZ.search, lines)):
        raise FaultclError(SPECTRUM)
    statements = list(lines)
    for names, values in pairwise(_cells(line, separator) for line in lines):
        if len(names) == len(values) > 1 and not any(map(is_value, names)):
            pairs = zip(names, values, strict=True)
            statements += [f"{name}={value}" for name, value in pairs if NUMBER.match(value)]
    return [rate for statement in statements for rate in rates_in(statement)]


def _shift(cells: list[str], layout: Layout) -> tuple[int | None, bool]:
    """How many cells a row of names has before the first column, and whether that is sure.

    The shift is None if the names could be laid over the columns in more ways than one.
    """
    extra = len(cells) - layout.filled_width
    for shift in (0, extra) if abs(extra) == 1 else (0,):
        over_rising = [cells[j + shift] for j in layout.rising if 0 <= j + shift < len(cells)]
        if any(map(may_be_time, over_rising)) and (shift or extra >= 0):
            return shift, True
    if extra == 1 and _INTRODUCES.fullmatch(cells[0]) and not _REMARK.fullmatch(cells[-1]):
        return 1, True
    if extra == -1 and (0 in layout.rising or 0 not in layout.columns) and len(cells) > 1:
        return -1, False  # the row numbers have no name
    if layout.columns[-1] < len(cells) <= layout.width or extra > 1:
        return 0, False
    return (0 if extra == 1 and _REMARK.fullmatch(cells[-1]) else None), False


def _header(lines: list[str], layout: Layout) -> tuple[dict[int, str], list[str]]:
    """The names by column, from the nearest row above the samples that holds names, and notes."""
    units: dict[int, str] = {}
    adjacent, notes = True, []
    for line in reversed(lines):
        cells = _cells(line, layout.separator)
        if not re.search(r"[^\W\d]", line) or len(cells) < min(2, len(layout.columns)):
            continue  # a rule, or a lone word such as "Data"
        shift, sure = _shift(cells, layout)
        row = {j - (shift or 0): cell for j, cell in enumerate(cells)}
        over = [row.get(j, "") for j in layout.columns if j not in layout.clocks]
        if any(map(is_value, over)) or rates_in(line):
            adjacent = False  # a line of settings: what stands above it may be more of them
        elif all(map(_UNIT.fullmatch, over)) and not units:
            units = row
        elif len(over) > 1 and len(set(over[1:] if len(over) > 2 else over)) == 1 and not sure:
            continue  # one word for all, such as ON
        elif shift is None:
            if adjacent and len(cells) > layout.filled_width:
                notes = [f"its columns are numbered, as {line.strip()[:60]!r} has a name too many"]
            adjacent = False
        elif sure or (adjacent and (len(cells) <= layout.width + 1 or units or layout.width > 1)):
            for j in layout.rising & units.keys():
                if unit := units[j].strip("()[]-"):
                    row[j] = f"{row.get(j, '')} ({unit})"
            return row, []
    return units, notes


def column_names(lines: list[str], layout: Layout, first: int) -> tuple[dict[int, str], list[str]]:
    """A distinct name for each column, and notes. Nameless columns are numbered from ``first``."""
    header, notes = _header(lines, layout)
    names = {j: header.get(j) or str(j + first) for j in [*layout.columns, *layout.decorated]}
    names |= dict.fromkeys(layout.clocks, "time (s)")
    taken = list(names.values())
    return {j: f"{n} {j + first}" if taken.count(n) > 1 else n for j, n in names.items()}, notes
