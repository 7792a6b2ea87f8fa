"""The command that makes one run."""

from typing import Any

import click

from faultcl_lib.cli.options import given, json_option, profile_option, set_option


@click.command()
@click.option("--method", required=True, help="A learner such as mcil, or module:attribute.")
@click.option("--dataset", required=True, help="A dataset's name, a folder or a manifest.")
@click.option("--scenario", help="class, condition, mixed or machine.")
@click.option("--split", help="blocked (the default), random, recording, specimen, condition, rig.")
@profile_option
@click.option("--seed", type=int, help="0 by default.")
@set_option
@click.option("--snr", metavar="DB", multiple=True, help="Also test under noise at this ratio.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write cached results.")
@json_option
def experiment(
    method: str,
    dataset: str,
    changes: dict[str, str],
    snr: list[str],
    no_cache: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Run one learner on one stream of tasks."""
    from faultcl_lib.experiments import run as runs
    from faultcl_lib.experiments.summary import summary

    settings = given(changes, **options)
    for name in settings.keys() & {"snr_db", "use_cache", "progress"}:
        raise click.UsageError(f"{name} is not given with --set; see --help.")
    result = runs.experiment(
        method, dataset, snr_db=snr, use_cache=not no_cache, progress=True, **settings
    )
    click.echo(result.model_dump_json() if as_json else summary(result))
