"""What the lines above a table say: the names of its columns, and its rate."""

import re
from itertools import pairwise

from faultcl_lib.data.files.channels import SPECTRUM
from faultcl_lib.data.files.clocks import may_be_time
from faultcl_lib.data.files.layout import Layout
from faultcl_lib.data.files.rates import SECONDS, Rate, rates_in
from faultcl_lib.data.files.text import NUMBER, is_value, split_line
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
    if extra > 1 and layout.separator == " ":
        return None, False  # a sentence, or names with spaces in them
    for shift in (0, extra) if abs(extra) == 1 else (0,):
        over_rising = [cells[j + shift] for j in layout.rising if 0 <= j + shift < len(cells)]
        if any(map(may_be_time, over_rising)) and (shift or extra >= 0):
            return shift, True
    if extra == 1 and _REMARK.fullmatch(cells[-1]):
        return 0, False
    if _INTRODUCES.fullmatch(cells[0]) and (extra == 1 or (extra == 0 and 0 in layout.rising)):
        return extra, True
    if extra == -1 and (0 in layout.rising or 0 not in layout.columns) and len(cells) > 1:
        return -1, False  # the row numbers have no name
    if layout.columns[-1] < len(cells) <= layout.width or extra > 1:
        return 0, False
    return None, False


def _names(line: str, layout: Layout) -> list[str]:
    """A line's cells, taken for names. In aligned columns, a name may have single spaces."""
    cells = _cells(line, layout.separator)
    aligned = re.split(r"\s{2,}|\t", _COMMENT_SIGN.sub("", line).strip())
    if layout.separator == " " and len(aligned) == layout.filled_width:
        return aligned
    if cells and _INTRODUCES.fullmatch(cells[0].partition(": ")[0]):
        cells[0] = cells[0].split(": ")[-1]  # "Columns: x"
    return cells


def _with_units(names: dict[int, str], units: dict[int, str], layout: Layout) -> dict[int, str]:
    """A clock's name takes its unit, which the rate depends on."""
    if 0 in layout.rising and _INTRODUCES.fullmatch(names.get(0, "")):
        names[0] = ""
    for j in layout.rising & units.keys():
        unit = units[j].strip("()[]-")
        if may_be_time(unit) or unit.lower().endswith("hz"):
            names[j] = f"{names.get(j, '')} ({unit})"
    return names


def _header(lines: list[str], layout: Layout) -> tuple[dict[int, str], list[str]]:
    """The names by column, from the nearest row above the samples that holds names, and notes.

    Beyond a line of settings, only a row that is surely a header counts as one.
    """
    units: dict[int, str] = {}
    adjacent, notes = True, []
    for line in reversed(lines):
        cells = _names(line, layout)
        if not re.search(r"[^\W\d]", line) or len(cells) < min(2, len(layout.columns)):
            continue  # a rule, or a lone word such as "Data"
        shift, sure = _shift(cells, layout)
        row = {j - (shift or 0): cell for j, cell in enumerate(cells)}
        over = [row.get(j, "") for j in layout.columns if j not in layout.clocks]
        numbered = units and adjacent and over[1:] == [str(n) for n in range(1, len(over))]
        if rates_in(line) or (any(map(is_value, over)) and not numbered):
            adjacent = False
        elif adjacent and not units and all(map(_UNIT.fullmatch, over)):
            units = row
        elif shift is None:
            if adjacent and len(cells) > layout.filled_width:
                notes = [f"its columns are numbered, as {line.strip()[:60]!r} has too many names"]
            adjacent = False
        elif sure or (adjacent and (len(over) == 1 or len(set(over)) > 1)):  # not ON, ON
            return _with_units(row, units, layout), []
    return units, notes


def _is_stamped_message(line: str, layout: Layout) -> bool:
    """Whether a line has a time of day where the samples have theirs, and no other value."""
    cells = split_line(line, layout.separator)
    values = {j for j, cell in enumerate(cells) if is_value(cell)}
    return bool(values) and values <= layout.clocks


def _header_past_messages(lines: list[str], layout: Layout) -> tuple[dict[int, str], list[str]]:
    """A line such as ``10:00:00,ERR`` holds the names only if no other line names the clock."""
    filled = [line for line in lines if line.strip()]
    if filled and _is_stamped_message(filled[-1], layout):
        others = [line for line in filled if not _is_stamped_message(line, layout)]
        header, notes = _header(others, layout)
        if any(may_be_time(header.get(j, "")) for j in layout.clocks):
            return header, [*notes, f"{filled[-1].strip()[:60]!r} was not taken for samples"]
    return _header(lines, layout)


def column_names(lines: list[str], layout: Layout, first: int) -> tuple[dict[int, str], list[str]]:
    """A distinct name for each column, and notes. Nameless columns are numbered from ``first``."""
    header, notes = _header_past_messages(lines, layout)
    names = {j: header.get(j) or str(j + first) for j in [*layout.columns, *layout.doubtful]}
    names |= dict.fromkeys(layout.clocks, "time (s)")
    taken = list(names.values())
    return {j: f"{n} {j + first}" if taken.count(n) > 1 else n for j, n in names.items()}, notes
