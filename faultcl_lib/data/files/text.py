"""From a text file to lines, and from lines to cells."""

import csv
import re
from itertools import islice
from pathlib import Path
from typing import cast

from faultcl_lib.errors import FaultclError

_NUMBER = r"[-+]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?"
TIME_OF_DAY = r"(?:(?P<h>\d{1,2}):)?(?P<m>\d{1,2}):(?P<s>\d\d(?:[.,:]\d+)?)"
NUMBER = re.compile(rf"{_NUMBER}|[-+]?(?:nan|inf)", re.IGNORECASE)
CLOCK = re.compile(rf"\[?(?:[\w./-]{{6,11}}[ T_]+)?{TIME_OF_DAY} ?(?:Z|UTC|[AP]M|[-+][\d:]+)?\]?")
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


def find_separator(lines: list[str]) -> str:
    """The separator that most of the last lines with numbers have."""
    numeric = [line.strip(" ") for line in lines if re.search(r"\d", line)]
    last = numeric[-40:]
    if last and len(last[-1]) > 5000:  # a channel a row, under lines of another kind
        last = last[-1:]

    def mostly(pattern: str) -> bool:
        return sum(bool(re.search(pattern, line)) for line in last) > len(last) / 2

    if mostly(r"\d,\s+[-+.\d]"):
        return ","
    for separator in ";\t|":
        if mostly(re.escape(separator)) and not (separator == "\t" and mostly(r"\d +[-+.\d]\S*\t")):
            return separator
    whole_or_pair = re.compile(r"[-+]?\d+(,\d+(e[-+]?\d+)?)?", re.IGNORECASE)
    plain = [line for line in numeric if re.fullmatch(r"[-+\d,eE]+", line)]
    pairs = [line for line in plain if "," in line]
    if pairs and len(plain) > len(numeric) / 2 and all(map(whole_or_pair.fullmatch, plain)):
        return ";" if _comma_is_decimal(lines, pairs) else ","
    last = [CLOCK.sub("0", line) for line in last]
    return " " if mostly(r"[^,\s]\s+[-+.\d]") and not mostly(r'\.\d+"?,|,"?[-+]?\d*\.') else ","
