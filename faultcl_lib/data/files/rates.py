"""What is said about a sample rate, and whose word counts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from faultcl_lib.errors import FaultclError

# Below this, a number with no unit is likelier a shaft speed, kilohertz, or a clock in ms.
LOWEST_INFERRED_HZ = 70.0
SECONDS = {"s": 1.0, "sec": 1.0, "secs": 1.0, "second": 1.0, "seconds": 1.0}
SECONDS |= dict.fromkeys(("ms", "msec", "millis", "millisecond", "milliseconds"), 1e-3)
SECONDS |= dict.fromkeys(("us", "usec", "\u03bcs", "micros", "microsecond", "microseconds"), 1e-6)
SECONDS |= dict.fromkeys(("ns", "nsec", "nanos", "nanosecond", "nanoseconds"), 1e-9)
_PREFIXES = {"": 1.0, "k": 1e3, "kilo": 1e3, "m": 1e6, "mega": 1e6}
_PER_SECOND = r"(?:hz|hertz|sps|(?:s|sa|samples?|scans?|pts|1) ?(?:/|per) ?s(?:ec|econd)?)"
_UNIT = rf"(?:(?:kilo|mega|[km])?{_PER_SECOND}|k|{'|'.join(SECONDS)})(?![a-z])"
_STATEMENT = re.compile(
    rf"""(?<![a-z])
    (?: (?P<rate> (?:sampl(?:e|es|ing)|scan|acquisition|output\ data)[ _.-]?(?:rate|freq(?:uency)?)
          | samples?[ _]per[ _]sec(?:ond)? | abtast(?:rate|frequenz) | s_?(?:rate|freq) | f_?s | sr
          | odr )
      | (?P<step> sampl(?:e|ing)[ _.-]?(?:interval|period) | (?:time|[tx])[ _]?
          (?:interval|step|incr?(?:ement)?) | delta[ _]?[tx] | dt )
      | (?<![a-z][ _-]) (?P<vague> (?:data[ _]?)?rate | interval | increment | sampling ) )
    [\s_/]* (?:in\s)? [(\[]? (?P<unit_before>{_UNIT})? [)\]]? (?P<gap>[\s:=;,|"]+)
    (?P<number> \d{{1,3}}(?:[ ']\d{{3}})+(?!\d) | \.?\d(?:[\d.,]*\d)?(?:e[-+]?\d+)? )
    (?: [\s;,|"]* [(\[]? (?P<unit>{_UNIT}) | (?P<other>[a-z%/]|[ ,;\t]+(?:m?g|m?v|rpm|dps)\b) )?""",
    re.VERBOSE | re.IGNORECASE,
)


class Trust(IntEnum):
    HINT = 0  # a variable called rate, a nameless ramp: used only if there is nothing else
    INFERRED = 1  # the unit had to be assumed: --rate overrides it
    STATED = 2  # beyond doubt: it overrides --rate


@dataclass(frozen=True)
class Rate:
    """One source's word on the sample rate. With no ``hz``, ``source`` says why it is of no use."""

    hz: float | None
    source: str
    trust: Trust = Trust.STATED
    slack: float = 0.0  # how far off it may be, as a share, if it was measured or rounded
    scope: str = ""  # the channel, or the group of channels, that it speaks of
    notes: tuple[str, ...] = ()

    def admits(self, hz: float, slack: float = 0.0) -> bool:
        return self.hz is not None and abs(self.hz / hz - 1) <= max(0.01, self.slack, slack)


def rounded(hz: float, error: float) -> float:
    """The plainest number within a relative error: steps of 0.000244141 s mean 4096 Hz."""
    candidates = (float(f"{hz:.{digits}g}") for digits in range(1, 8))
    return next((plain for plain in candidates if abs(plain / hz - 1) <= error), hz)


def plausible(rate: Rate) -> Rate:
    """The rate, or its withdrawal if it is a placeholder, or too low to take on trust."""
    if rate.hz is None:
        return rate
    if rate.trust < Trust.STATED and rate.hz < LOWEST_INFERRED_HZ:
        doubt = f"{rate.source} has no unit, and {rate.hz:g} Hz is too low to assume"
        return replace(rate, hz=None, source=doubt)
    if not 1 < rate.hz < 1e9:  # software that is told no step writes 1
        return replace(rate, hz=None, source=f"{rate.source} would mean {rate.hz:g} Hz")
    return rate


def from_step(seconds: float, source: str, trust: Trust = Trust.STATED) -> Rate:
    """The rate for a step between samples, which files give to about six digits."""
    return Rate(rounded(1 / seconds, 5e-6) if seconds > 0 else 0.0, source, trust)


def _number(text: str, comma_separates: bool, prefixed: bool) -> float | None:
    """None for 12,000, which is twelve in half of the world, and for 1.2.3."""
    text = re.sub("[ ']", "", text.split(",")[0] if comma_separates else text)
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) and not prefixed:
        return None
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d+", text):
        text = text.replace(",", "")
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None


def _stated(found: re.Match[str], source: str) -> Rate:
    unit = (found["unit"] or found["unit_before"] or "").casefold()
    scale = _PREFIXES.get(re.sub(f"{_PER_SECOND}$", "", unit))  # None for a unit of time
    comma_separates = "," in found["gap"] and not found["gap"].endswith('"')
    value = _number(found["number"], comma_separates, prefixed=scale != 1)
    if value is None:
        return Rate(None, f"the number in {source} is ambiguous")
    if found["vague"]:
        trust = Trust.HINT
    elif unit or (found["rate"] and value >= 20 and (value >= 100 or value.is_integer())):
        trust = Trust.STATED
    else:
        trust = Trust.INFERRED  # a bare 25.6 may be kilohertz, and a bare 0.2 milliseconds
    is_step = found["step"] or (found["vague"] or "").lower().startswith("in")
    if scale is None or (is_step and not unit):
        return from_step(value * SECONDS.get(unit, 1.0), source, trust)
    return Rate(rounded(value * scale, 1e-9) if value else 0.0, source, trust)


def rates_in(text: str) -> list[Rate]:
    """The rates that a line states. The unit decides: 200us is a step, and 16g is no rate.

    >>> [rate.hz for rate in rates_in("FS=16g, sample rate: 25.6 kS/s")]
    [25600.0]
    """
    statements = _STATEMENT.finditer(text[:2000])
    return [
        _stated(found, repr(" ".join(found[0].split())))
        for found in statements
        if not found["other"]
    ]


def _agree(best: Rate, other: Rate) -> bool:
    """A source with no unit also agrees if it is a thousand times off."""
    scales = (1.0,) if other.trust == Trust.STATED else (1.0, 1e-3, 1e3)
    return any(other.admits((best.hz or 0) * scale, best.slack) for scale in scales)


def _files_own(usable: list[Rate], given_hz: float | None) -> Rate:
    """The best of a file's sources. If they disagree, only the user can say which is right."""
    best = max(usable, key=lambda rate: (rate.trust, -rate.slack))
    weighty = [rate for rate in usable if rate.trust > Trust.HINT] or usable
    if rival := next((rate for rate in weighty if not _agree(best, rate)), None):
        if given_hz and (best.trust < Trust.STATED or any(r.admits(given_hz) for r in weighty)):
            note = f"{best.source} and {rival.source} disagree, so --rate was used"
            return Rate(given_hz, "--rate", notes=(note,))
        raise FaultclError(
            f"it gives two sample rates: {best.hz:g} Hz by {best.source}, and {rival.hz:g} Hz by "
            f"{rival.source}; give the right one with --rate, or as rate_hz in a manifest"
        )
    return replace(best, notes=())


def settle(claims: Sequence[Rate], listed_hz: float | None, given_hz: float | None) -> Rate:
    """The rate to use: the manifest's, else a stated one, else --rate, else an inferred one."""
    claims = [plausible(claim) for claim in claims]
    usable = [claim for claim in claims if claim.hz]
    notes = [note for claim in claims for note in claim.notes]
    if listed_hz:
        rate = Rate(listed_hz, "the manifest")
        notes += [
            f"the manifest's {listed_hz:g} Hz was used, though {own.source} gives {own.hz:g} Hz"
            for own in usable
            if own.trust == Trust.STATED and not own.admits(listed_hz)
        ]
    elif usable:
        rate = _files_own(usable, given_hz)
        if given_hz and (rate.trust < Trust.STATED or (rate.slack and rate.admits(given_hz))):
            if not _agree(Rate(given_hz, "--rate"), rate):
                notes.append(f"--rate was used, though {rate.source} suggests {rate.hz:g} Hz")
            rate = Rate(given_hz, "--rate")
        elif given_hz and rate.hz != given_hz:
            notes.append(f"its own rate of {rate.hz:g} Hz was used, not --rate {given_hz:g}")
    elif given_hz:
        rate = Rate(given_hz, "--rate")
    else:
        rate = Rate(None, "; ".join(dict.fromkeys(claim.source for claim in claims)))
    return replace(rate, notes=tuple(dict.fromkeys([*notes, *rate.notes])))
