"""From a text file to lines, and from lines to cells."""

import csv
import re
from itertools import islice
from pathlib import Path
from typing import cast

from faultcl_lib.errors import FaultclError

_DATE = r"\d{1,4}(?:[-./]\d\d?[-./]|[- ][a-z]{3,9}[- ])\d{1,4}|[a-z]{3,9} \d\d?,? \d{4}|\d{8}"
TIME_OF_DAY = r"(?:(?P<h>\d{1,2}):)?(?P<m>\d{1,2}):(?P<s>\d\d(?:[.,:]\d+)?)"
NUMBER = re.compile(r"[-+]?((\d+(\.\d*|,\d+)?|[.,]\d+)(e[-+]?\d+)?|nan|inf)", re.I | re.ASCII)
CLOCK = re.compile(
    rf"\[?(?:(?:{_DATE})[ T_]+)?{TIME_OF_DAY} ?(?:Z|UTC|[AP]M|[-+][\d:]+)?\]?", re.I | re.ASCII
)
_HEAD_LINES = 400  # metadata may fill 290 of these
_WIDEST = 500_000  # characters in a row


def read_text(path: Path) -> str:
    """A text file's content. Its lines end in LF or CRLF."""
    from bs4 import UnicodeDammit

    data = cast(bytes, memoryview(path.read_bytes()))  # so that no slice of it is a copy
    text = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"]).unicode_markup or ""
    text = text.replace("\0", "").replace("\u2212", "-")  # a logger's padding; the minus sign
    return text if text.count("\n", 0, 65536) > 1 else text.replace("\r", "\n")


def first_lines(text: str) -> tuple[list[str], list[int]]:
    """Lines enough to show a table's form, and where each starts."""
    lines, starts = list[str](), list[int]()
    for found in islice(re.finditer(r".*\n|.+", text), _HEAD_LINES):
        start, end = found.span()
        if start > 200_000 and len(lines) > 32:
            break
        lines.append(text[start : min(end, start + _WIDEST)].rstrip("\r\n"))
        starts.append(start)
    return lines, starts


def split_line(line: str, separator: str) -> list[str]:
    """The cells of a line. A space as the separator stands for any run of white space."""
    line = line.rstrip("\r\n")
    if separator == " ":  # a unit stays with its name, and quoted words stay together
        cells = re.findall(r'"[^"]*"|\S+(?: [(\[][^\d\s]\S*[)\]])?', line)
        return [cell.strip('"') for cell in cells]
    if '"' in line:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    else:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or CLOCK.fullmatch(cell))


def _comma_is_decimal(lines: list[str], pairs: list[str]) -> bool:
    """Whether lines like ``9,81`` hold one number or two."""
    words = [line for line in lines if re.match(r"\W*[^\W\d]", line)]
    if any(re.search(r",0\d|^-0,|e", line, re.IGNORECASE) for line in pairs):
        return True  # no whole number is written like that
    if words and re.fullmatch(r"[^,]+,\s*[^\W\d][^,]*", words[-1]):
        return False  # a header with two names
    wholes = {line.partition(",")[0] for line in pairs}
    if len(wholes) > 3 and sum(len(line.partition(",")[2]) > 1 for line in pairs) > 50:
        return False  # among so many decimal parts, some would start with a zero
    if words:
        return True
    raise FaultclError(
        f"a line such as {pairs[0]!r} may be one number or two; "
        "add a header line with one name or two"
    )


def _digits_read(line: str, separator: str) -> int:
    """How many of a line's digits fall into cells that are values."""
    cells = split_line(line, separator)
    if separator == " " and any(re.search("[,;|]", c) and not is_value(c) for c in cells):
        return 0  # these are the spaces inside another separator's cells
    return sum(map(str.isdigit, "".join(filter(is_value, cells))))


def find_separator(lines: list[str]) -> str:
    """The separator that makes the most sense of the last lines with numbers."""
    numeric = [line.strip() for line in lines if re.search(r"\d", line)][-100:]
    plain = [line for line in numeric if re.fullmatch(r"[-+\d,eE]+", line)]
    pairs = [line for line in plain if "," in line]
    if pairs and len(plain) > len(numeric) / 2 and all(map(NUMBER.fullmatch, plain)):
        return ";" if _comma_is_decimal(lines, pairs) else ","
    last = [line[:500] for line in lines if re.search(r"\d", line)][-40:]

    def merit(mark: str) -> tuple[int, bool]:
        is_usual = 2 * sum(mark in line.strip(" ") for line in last) > len(last)
        return sum(_digits_read(line, mark) for line in last), is_usual

    return max(",;\t| ", key=merit)
