"""The command that makes many runs."""

from pathlib import Path

import click

from faultcl_lib.cli.options import PATH, jobs_option
from faultcl_lib.errors import FaultclError


@click.command()
@click.argument("file", type=PATH)
@jobs_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--out", type=PATH, help="The folder for the tables; by default, the file's.")
def sweep(file: Path, jobs: int | None, scheduler: str | None, out: Path | None) -> None:
    """Run the settings and seeds of a TOML file, to a CSV and a JSON table."""
    from faultcl_lib.experiments import sweeps
    from faultcl_lib.experiments.sweep_files import PARTIAL

    outcomes = sweeps.sweep(file, jobs=jobs, scheduler=scheduler, out=out)
    failed = [f"{outcome.job.given}: {outcome.error}" for outcome in outcomes if outcome.error]
    stem = (out or file.parent) / file.stem
    partial = Path(f"{stem}{PARTIAL}.csv")
    table = partial if partial.exists() else f"{stem}.csv"
    click.echo(f"{len(outcomes) - len(failed)} runs are in {table}")
    if failed:
        raise FaultclError("\n".join([f"{len(failed)} runs failed:", *failed]))
