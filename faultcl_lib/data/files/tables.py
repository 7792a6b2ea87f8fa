"""Text tables and spreadsheets, as data loggers and people save them."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from faultcl_lib.data.files.contents import Contents
from faultcl_lib.data.files.headers import column_names, stated_rates
from faultcl_lib.data.files.layout import doubts_about_start, find_end, find_layout, find_start
from faultcl_lib.data.files.reshaping import MOST_CHANNELS, as_table
from faultcl_lib.data.files.text import first_lines, is_value, split_line
from faultcl_lib.errors import FaultclError


def _as_windows(contents: Contents) -> None:
    """Make one matrix of a very wide table's columns, without its row numbers."""
    if contents.faults:
        raise FaultclError(next(iter(contents.faults.values())))
    columns = list(contents.series.values())
    if (np.diff(columns[0]) == 1).all():
        columns = columns[1:]
    contents.series = {}
    contents.add_array("", np.stack(columns, axis=1, dtype=np.float32))


def read_table(text: str) -> Contents:
    """A table with any common separator and decimal mark, and lines of text above and below."""
    from faultcl_lib.data.files.rows import Rows  # pyarrow, which other formats need not wait for

    text, separator, first = as_table(text)
    lines, starts = first_lines(text)
    rows = [split_line(line, separator) for line in lines]
    layout = find_layout(rows, separator)
    top = find_start(rows, layout)
    end, footer = find_end(text, starts[top], layout, rows[top:])
    names, notes = column_names(lines[:top], layout, first)
    notes += doubts_about_start(rows[:top], layout)

    # Metadata stands above the samples or, as oscilloscopes have it, to the left of them.
    beside = dict.fromkeys("\t".join(cells[: layout.columns[0]]) for cells in rows[top:])
    rates = stated_rates([*lines[:top], *beside], separator)

    contents = Rows(layout, names, lines[:top]).read(text, starts[top], end)
    contents.rates += rates
    contents.notes += notes + footer
    for j, doubt in layout.doubtful.items():
        contents.series.setdefault(names[j], np.empty(0))
        contents.faults[names[j]] = f"column {names[j]!r} {doubt}"
    if len(layout.columns) > MOST_CHANNELS:
        _as_windows(contents)
    return contents


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.16g}"
    if type(value) is date:  # a time stamp that falls on midnight
        return f"{value} 00:00:00"
    return " ".join(str(value).replace("\u2212", "-").replace('"', "").split())


def read_spreadsheet(path: Path) -> Contents:
    """Every sheet that holds samples. With several, a channel is named ``sheet.column``."""
    from python_calamine import CalamineWorkbook

    with path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
    tables, contents = {}, Contents()
    for name in book.sheet_names:
        values = book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        rows = [list(map(_cell_text, row)) for row in values]
        lines = ["\t".join(cells) + "\t\n" for cells in rows]
        if sum(is_value(cell) for cells in rows[:400] for cell in cells) > 100:
            tables[name] = read_table("".join(lines))
        else:  # a sheet of remarks, which may give the rate
            contents.rates += stated_rates(lines, "\t")
    for sheet, table in tables.items():
        prefix = f"{sheet}." if len(tables) > 1 else ""
        contents.series |= {prefix + name: values for name, values in table.series.items()}
        contents.faults |= {prefix + name: fault for name, fault in table.faults.items()}
        contents.rates += [replace(rate, scope=prefix[:-1]) for rate in table.rates]
        contents.notes += table.notes
    return contents
