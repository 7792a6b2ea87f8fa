"""The command that makes one run."""

from typing import Any

import click

from faultcl_lib.cli.options import given, json_option, profile_option, set_option


@click.command()
@click.option("--method", required=True, help="The learner, such as mcil, rremind or spectral.")
@click.option("--dataset", required=True, help="A dataset's name, a folder or a manifest.")
@click.option("--scenario", help="class, condition or mixed.")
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
    from faultcl_lib.experiments.settings import make_settings
    from faultcl_lib.experiments.summary import summary

    settings = make_settings(method, dataset, **given(changes, **options))
    result = runs.run(settings, snr, use_cache=not no_cache, progress=True)
    click.echo(result.model_dump_json() if as_json else summary(result))
