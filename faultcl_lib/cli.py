"""The command line. Each command imports what it needs, so that ``--help`` is instant."""

from pathlib import Path
from typing import Any

import click

from faultcl_lib import __version__
from faultcl_lib.errors import FaultclError


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (FaultclError, OSError) as error:
            raise click.ClickException(str(error)) from None


def _pairs(_ctx: click.Context, _option: click.Parameter, texts: list[str]) -> dict[str, str]:
    for text in texts:
        if "=" not in text:
            raise click.BadParameter(f"{text!r} is not NAME=VALUE.")
    return dict(text.split("=", 1) for text in texts)


def _given(changes: dict[str, str], **options: Any) -> dict[str, Any]:
    for name in ("method", "dataset"):
        if name in changes:
            raise FaultclError(f"{name} is not given with --set; see --help.")
    return changes | {name: value for name, value in options.items() if value is not None}


_PATH = click.Path(path_type=Path)
_set = click.option(
    "--set", "changes", metavar="NAME=VALUE", multiple=True, callback=_pairs, help="Any setting."
)
_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
_profile = click.option("--profile", help="quick (the default), paper or tiny.")


@click.group(cls=_Commands)
@click.version_option(__version__)
def main() -> None:
    """Continual learning for machine fault diagnosis."""


@main.command()
@click.option("--data", default="auto", help="auto (real if it can be had), real or simulated.")
@_profile
@click.option("--out", type=_PATH, default="_build", help="The book goes to OUT/html.")
def book(**options: Any) -> None:
    """Run every chapter and compile the book."""
    from faultcl_lib.publish.book import build_book

    click.echo(f"Open {build_book(**_given({}, **options)).as_uri()}")


@main.command()
@click.argument("chapter")
@click.option("-p", "parameters", nargs=2, multiple=True, metavar="NAME VALUE", help="A parameter.")
@click.option("--out", type=_PATH, default="_build/runs", show_default=True)
def run(chapter: str, parameters: list[tuple[str, str]], out: Path) -> None:
    """Run one chapter, to an executed notebook and its web page."""
    from faultcl_lib.publish.book import run_chapter

    notebook, page = run_chapter(chapter, dict(parameters), out)
    click.echo(f"Wrote {notebook}\nOpen {page.as_uri()}")


@main.command()
@click.option("--out", type=_PATH, default="_build/students", show_default=True)
def students(out: Path) -> None:
    """Write the chapters as notebooks without their solutions."""
    from faultcl_lib.publish.pages import write_student_notebooks

    click.echo(f"Wrote {len(write_student_notebooks(out))} notebooks to {out}")


@main.command()
@click.argument("dataset")
@_set
def fetch(dataset: str, changes: dict[str, str]) -> None:
    """Download a dataset, or take it from FAULTCL_DATA."""
    from faultcl_lib.data import catalogue
    from faultcl_lib.experiments.settings import validated

    given = validated(catalogue.DataSettings, _given(changes)).model_dump(exclude_unset=True)
    click.echo(f"{dataset}: {len(catalogue.fetch(dataset, **given))} recordings are on hand.")


@main.command()
@click.option("--method", required=True, help="The learner, such as mcil, rremind or spectral.")
@click.option("--dataset", required=True, help="A dataset's name, a folder or a manifest.")
@click.option("--scenario", help="class, condition or mixed.")
@click.option("--split", help="blocked (the default), random, recording, specimen, condition, rig.")
@_profile
@click.option("--seed", type=int, help="0 by default.")
@_set
@click.option("--snr", metavar="DB", multiple=True, help="Also test under noise at this ratio.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write cached results.")
@_json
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

    settings = make_settings(method, dataset, **_given(changes, **options))
    result = runs.run(settings, snr, use_cache=not no_cache, progress=True)
    click.echo(result.model_dump_json() if as_json else summary(result))


@main.command()
@click.argument("file", type=_PATH)
@click.option("--jobs", type=click.IntRange(1), help="Runs at a time; by default, one a core.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--out", type=_PATH, help="The folder for the tables; by default, the file's.")
def sweep(file: Path, jobs: int | None, scheduler: str | None, out: Path | None) -> None:
    """Run the settings and seeds of a TOML file, to a CSV and a JSON table."""
    from faultcl_lib.experiments import sweeps

    outcomes = sweeps.sweep(file, jobs=jobs, scheduler=scheduler, out=out)
    failed = [f"{outcome.job.given}: {outcome.error}" for outcome in outcomes if outcome.error]
    click.echo(f"{len(outcomes) - len(failed)} runs are in {(out or file.parent) / file.stem}.csv")
    if failed:
        raise FaultclError("\n".join([f"{len(failed)} runs failed:", *failed]))


_rate = click.option("--rate", type=float, metavar="HZ", help="For files that state no rate.")
_channel = click.option("--channel", metavar="NAME", help="For files with several channels.")


@main.command()
@click.argument("model", type=_PATH)
@click.argument("data", type=_PATH)
@click.option("--method", help="The learner of a new model; spectral by default.")
@_rate
@_channel
@click.option("--label", help="For recordings that no folder or manifest labels.")
@_set
def learn(
    model: Path, data: Path, rate: float | None, changes: dict[str, str], **options: Any
) -> None:
    """Create MODEL from the recordings in DATA, or teach it more."""
    from faultcl_lib import diagnosis

    click.echo(diagnosis.learn(model, data, **_given(changes, rate_hz=rate, **options)))


@main.command()
@click.argument("model", type=_PATH)
@click.argument("data", type=_PATH, nargs=-1, required=True)
@_rate
@_channel
@_json
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--report", type=_PATH, help="Also write an HTML report to this file.")
def diagnose(
    model: Path, data: list[Path], rate: float | None, as_json: bool, as_csv: bool, **options: Any
) -> None:
    """Give a verdict for each recording in DATA."""
    import json

    from faultcl_lib import diagnosis, tables

    if as_json and as_csv:
        raise click.UsageError("Give either --json or --csv.")
    rows = [verdict.row() for verdict in diagnosis.diagnose(model, data, rate_hz=rate, **options)]
    write = json.dumps if as_json else tables.csv_text if as_csv else tables.plain_text
    click.echo(write(rows).rstrip("\n"))
