"""The command that ranks a method on the book's tracks."""

from pathlib import Path

import click

from faultcl_lib.cli.options import PATH, given, jobs_option, set_option


@click.command()
@click.option("--method", help="A learner such as mcil, or module:attribute.")
@set_option
@click.option("--development", is_flag=True, help="Run on the streams that are for tuning.")
@jobs_option
@click.option("--out", type=PATH, help="A folder for the method's results.")
def compare(
    method: str | None,
    changes: dict[str, str],
    development: bool,
    jobs: int | None,
    out: Path | None,
) -> None:
    """Run a learner on the book's six tracks, and print it among the published ones."""
    from faultcl_lib.experiments.benchmark.compare import compare

    for name in changes.keys() & {"development", "jobs", "out"}:
        raise click.UsageError(f"{name} is not given with --set; see --help.")
    standings = compare(method, development=development, jobs=jobs, out=out, **given(changes))
    click.echo(standings.text())
