"""The command line. Each command imports what it needs, so that ``--help`` is instant.

Every command in a module of this package is found and added to ``faultcl``.
"""

import importlib
import pkgutil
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


@click.group(cls=_Commands)
@click.version_option(__version__)
def main() -> None:
    """Continual learning for machine fault diagnosis."""


for found in pkgutil.iter_modules(__path__):
    module = importlib.import_module(f"{__name__}.{found.name}")
    for member in vars(module).values():
        if isinstance(member, click.Command):
            main.add_command(member)
