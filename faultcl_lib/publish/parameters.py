"""A chapter's parameters, from the words of a command line to typed values."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import create_model

from faultcl_lib.data.catalogue import source
from faultcl_lib.data.settings import Listed, Options
from faultcl_lib.errors import FaultclError, require, validated
from faultcl_lib.experiments.run import ratios
from faultcl_lib.experiments.settings import NOISE_SETTINGS, CommonSettings, learner_fields, typed
from faultcl_lib.publish.pages import read_page, tagged


def declared(script: Path) -> dict[str, Any]:
    """The names and defaults in a chapter's parameters cell."""
    cells = [cell for cell in read_page(script).cells if tagged(cell, "parameters")]
    lines = [line for cell in cells for line in ast.parse(cell.source).body]
    assignments = [line for line in lines if isinstance(line, ast.Assign)]
    return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in assignments}


def _like(default: Any, name: str, value: Any) -> Any:
    """``value`` with the type of a parameter's default."""
    kind: Any = Any if default is None else type(default)
    if isinstance(default, list | tuple):
        item: Any = type(default[0]) if default else str
        kind = Annotated[list[item], Listed]
    fields: dict[str, Any] = {name: (kind, ...)}
    model = create_model("Parameter", __base__=Options, **fields)
    return getattr(validated(model, {name: value}), name)


def _decibels(value: Any) -> list[float]:
    if ":" in str(value):
        raise FaultclError(f"A chapter takes noise levels as plain numbers, not {value!r}.")
    levels = ratios(str(value).strip("[]()").split(",")).values()
    return [int(db) if db.is_integer() else db for db in levels]


def _dataset(value: Any) -> str:
    if value not in ("auto", "real"):
        source(str(value))  # refuses a mistyped name
    return str(value)


def check_parameters(script: Path, given: Mapping[str, Any]) -> dict[str, Any]:
    """Typed parameters for papermill. A setting that the chapter lacks joins ``settings``.

    `Chapter` then refuses those settings that the chapter would not honour.
    """
    own = declared(script)
    settings = {*CommonSettings.model_fields, *learner_fields()} if "settings" in own else set()
    checked: dict[str, Any] = {}
    for name, value in given.items():
        require("parameter", name, sorted({*own, *settings} - {"settings"}))
        if name in NOISE_SETTINGS and not {name, "snr_db"} & own.keys():
            raise FaultclError(f"{name} would have no effect: {script.stem} adds no noise.")
        if name == "snr_db":
            checked[name] = _decibels(value)
        elif name == "dataset":
            checked[name] = _dataset(value)
        elif name not in own:
            checked.setdefault("settings", {}).update(typed({name: value}))
        elif name not in settings:
            checked[name] = _like(own[name], name, value)
        else:
            as_setting = typed({name: value})[name]
            checked[name] = str(value) if isinstance(own[name], str) else as_setting
    return checked
