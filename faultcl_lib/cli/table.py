"""The command that sums up sweeps."""

from pathlib import Path

import click

from faultcl_lib.cli.options import PATH


@click.command()
@click.argument("results", type=PATH, nargs=-1, required=True)
@click.option("--latex", is_flag=True, help="Print LaTeX tables.")
@click.option("--measure", default="mean_accuracy", show_default=True, help="What to compare.")
@click.option("--against", metavar="ROW", help="Compare all rows with this one: number or name.")
def table(results: tuple[Path, ...], latex: bool, measure: str, against: str | None) -> None:
    """Sum up the JSON files of sweeps over their seeds, with paired comparisons."""
    from faultcl_lib.experiments.table import table

    summed = table(*results, measure=measure, against=against)
    click.echo(summed.latex() if latex else summed.text())
