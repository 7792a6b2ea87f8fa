"""Text that is not quite a table with a sample a line, rewritten as one."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import zip_longest

from faultcl_lib.data.files.contents import MOST_MATRIX_CHANNELS
from faultcl_lib.data.files.text import find_separator, first_lines, split_line

MOST_CHANNELS = 255  # a wider table holds one window a row, or in a few rows, one channel a row
_LONG = 2 * MOST_CHANNELS  # characters, the least that such a row can have
_LINE = re.compile(r"[^\r\n]+")
_STAMP = re.compile(r"(?<=\d) +-> +")  # a serial monitor puts "10:00:00.123 -> " before a line
_TUPLE = re.compile(r"[(\[][^a-df-z]*,[^a-df-z]*[)\]]")  # (0.1, 0.2), as Python prints it
_NUMBER = r"[-+]?[\d.]*\d(?:e[-+]?\d+)?"
# A value after its name, as in "X:0.12 Y=3", or alone. Only after a name is a comma decimal.
_VALUE = re.compile(
    r"(?P<name>[^\W\d]\w*(?: [^\W\d]\w*)?(?: ?[(\[][^)\]]*[)\]])?)[\" ]*[:=]\s*"
    rf"(?P<named>[-+]?\d+,\d+(?![\d.]|,[-\d])|{_NUMBER}|nan)"
    r"(?: ?(?:m?g|[mu]?s|m/s\^?\S|m?v)\b(?! *[:=]))?"
    rf"|(?<![\w^/.])(?P<bare>(?:[\d-]{{10}}[ T])?\d\d:\d\d:[\d.]+|{_NUMBER})",
    re.IGNORECASE,
)


def _names(line: str) -> tuple[str, ...]:
    return tuple(found["name"] or "" for found in _VALUE.finditer(line))


def _unlabelled(text: str, names: tuple[str, ...]) -> str:
    """Lines like ``X:0.1, Y:0.2`` as rows under those names. Other lines stay as they are."""
    table, header = io.StringIO(), "\t".join(names) + "\t\n"
    for line in (found[0] for found in _LINE.finditer(text)):
        if _names(line) == names:
            values = (found["named"] or found["bare"] for found in _VALUE.finditer(line))
            table.write(header + "\t".join(values) + "\t\n")
            header = ""
        else:
            table.write(line + "\n")
    return table.getvalue()


def _transposed(text: str, separator: str) -> str:
    """A channel a row, as a channel a column. The short lines stay on top."""
    mark = re.escape(separator)
    cell = re.compile(r"(\S+)" if separator == " " else f"([^{mark}]*)(?:{mark}|$)")
    table = io.StringIO()
    rows: list[Iterator[str]] = []
    for line in _LINE.finditer(text):
        if line.end() - line.start() < _LONG:
            table.write(line[0] + "\n")
        else:
            rows.append(found[1].strip(" []") for found in cell.finditer(text, *line.span()))
    table.writelines("\t".join(cells) + "\t\n" for cells in zip_longest(*rows, fillvalue=""))
    return table.getvalue()


def as_table(text: str) -> tuple[str, str, int]:
    """The text with a sample a line, its separator, and the number of its first column."""
    lines, first = first_lines(text)[0], 1
    last = [line[:_LONG] for line in lines if line.strip()][-40:]
    if sum(bool(_STAMP.search(line)) for line in last) > len(last) / 2:
        separator = find_separator([_STAMP.split(line)[-1] for line in lines])
        text, first = _STAMP.sub(separator, text), 0  # the stamp is not the logger's first column
        lines = first_lines(text)[0]
    for names, count in Counter(map(_names, last)).most_common(1):
        if count > len(last) / 2 and (any(names) or _TUPLE.fullmatch(last[len(last) // 2])):
            return _unlabelled(text, names), "\t", first

    separator = find_separator(lines)
    long = [line[:20_000] for line in lines if len(line) >= _LONG]
    few = 0 < len(long) <= MOST_MATRIX_CHANNELS and len(lines) < 100
    if few and all(len(split_line(line, separator)) > MOST_CHANNELS for line in long):
        return _transposed(text, separator), "\t", first
    return text, separator, first
