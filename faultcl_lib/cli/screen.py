"""The command that names a bearing fault with no model."""

import re
from pathlib import Path
from typing import Any

import click

from faultcl_lib.cli.options import PATH, json_option, rate_option
from faultcl_lib.cli.rows import ALARM_STATUS, Rows, csv_option, filled_columns, finish, writer
from faultcl_lib.tables import plain_text

_A_NUMBER = re.compile(r"([A-Za-z_]+[=:])?\d*\.?\d+[,;]?")


class _SpacedNumbers(click.Command):
    """Takes ``--orders 3.58 5.42`` as one value, as if it had been quoted."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            in_list = words[-2:-1] in (["--orders"], ["--geometry"])
            if in_list and _A_NUMBER.fullmatch(word) and not Path(word).exists():
                words[-1] += f" {word}"
            else:
                words.append(word)
        return super().parse_args(ctx, words)


def _joined(_ctx: click.Context, _option: click.Parameter, texts: list[str]) -> str | None:
    return " ".join(texts) if texts else None


def _table(rows: Rows) -> str:
    """For a terminal: no column that is empty throughout, or that the label already tells."""
    names = filled_columns(rows)
    return plain_text([{name: row[name] for name in names if name != "alarm"} for row in rows])


@click.command(cls=_SpacedNumbers)
@click.argument("data", type=PATH, nargs=-1, required=True)
@click.option("--rpm", type=float, metavar="RPM", help="The shaft's speed, to within 3%.")
@click.option(
    "--orders",
    metavar="BPFO,BPFI[,BSF]",
    multiple=True,
    callback=_joined,
    help="In multiples of the shaft speed, not hertz: 3.58,5.42,2.36 or bpfo=3.58,bpfi=5.42. "
    "Ball faults need bsf, the ball spin order.",
)
@click.option(
    "--geometry",
    metavar="BALLS,BALL,PITCH[,ANGLE]",
    multiple=True,
    callback=_joined,
    help="The number of balls, their diameter, the pitch diameter in the same unit, and the "
    "contact angle in degrees: 9,7.94,39.04 or balls=9,ball=7.94,pitch=39.04,angle=0.",
)
@rate_option
@click.option(
    "--channel", metavar="NAME", multiple=True, help="For files with several channels; repeatable."
)
@json_option
@csv_option
@click.option("--report", type=PATH, help="Also write an HTML report to this file.")
@click.option(
    "--fail-on-alarm",
    is_flag=True,
    help=f"End with status {ALARM_STATUS} unless every label is none.",
)
def screen(
    data: list[Path],
    rate: float | None,
    as_json: bool,
    as_csv: bool,
    fail_on_alarm: bool,
    **options: Any,
) -> None:
    """Name the bearing fault in each recording in DATA, with no training.

    The label is outer, inner, ball, none (no fault lines, which is not "healthy") or unknown.
    A manifest's columns rpm, bpfo, bpfi and bsf take the place of the options.
    """
    from faultcl_lib import diagnosis

    write = writer(as_json, as_csv, _table)
    findings: list[Any]
    try:
        findings, bad = diagnosis.screen(data, rate_hz=rate, **options), None
    except diagnosis.BadRecordings as error:
        findings, bad = error.verdicts, error
    if findings:
        click.echo(write([finding.row() for finding in findings]).rstrip("\n"))
    finish(bad, fail_on_alarm and any(finding.alarm for finding in findings))
