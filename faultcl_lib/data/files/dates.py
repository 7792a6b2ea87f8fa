"""When a recording was made, from a manifest's cell or a file's name."""

import re
from datetime import datetime

from dateutil import parser

# Year first, which no country reads in another order: 2004.02.12.10.32.39, 20261103_1405.
_YEAR_FIRST = re.compile(
    r"""(?<!\d) (?P<year>(?:19|20)\d\d) (?P<dash>[-_./]?) (?P<month>\d\d) (?P=dash) (?P<day>\d\d)
    (?: (?:[-_.T\s]|\sat\s)? (?P<hour>[01]\d|2[0-3]) [-_.:h]? (?P<minute>[0-5]\d)
        (?: [-_.:m]? (?P<second>[0-5]\d) )? (?!\d|\s?(?:rpm|k?hz)) )? (?!\d)""",
    re.VERBOSE | re.IGNORECASE,
)
_PERIOD = re.compile(r"(19|20)\d\d([-_. ]?(w?\d\d|q\d))?", re.IGNORECASE)  # 2026, 2026-11


def date_in_name(name: str) -> datetime | None:
    """The date in a name, if there is exactly one.

    >>> date_in_name("pump7_20261103_1405.wav")
    datetime.datetime(2026, 11, 3, 14, 5)
    """
    dates = set()
    for found in _YEAR_FIRST.finditer(name):
        year, month, day, hour, minute, second = (
            int(found[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second")
        )
        try:
            dates.add(datetime(year, month, day, hour, minute, second))
        except ValueError:  # a serial number
            continue
    return dates.pop() if len(dates) == 1 else None


def names_a_period(name: str) -> bool:
    """Whether a folder is named for a day, a week, a month or a year, and for nothing else."""
    return bool(_PERIOD.fullmatch(name) or _YEAR_FIRST.fullmatch(name))


def date_in_cell(text: str) -> datetime | None:
    """The date that a person wrote. None if it is incomplete, or ambiguous like 01/02/2026."""
    if _YEAR_FIRST.fullmatch(text):
        return date_in_name(text)
    day_first = {True, False}
    if re.match(r"\d{4}", text):
        day_first = {False}
    elif re.match(r"\d\d?\.\d\d?\.\d{4}", text):
        day_first = {True}
    try:  # a part that the text lacks comes from the default, so two defaults expose it
        readings = {
            parser.parse(text, default=default, dayfirst=order, ignoretz=True)
            for order in day_first
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except ValueError, OverflowError:
        return None
    return readings.pop() if len(readings) == 1 else None
