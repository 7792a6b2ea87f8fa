"""A chapter's parameters, turned into the keywords of its runs and their captions."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from IPython.display import HTML, display
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from faultcl_lib.data.catalogue import dataset_defaults, is_simulated, load_recordings, source
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.settings import Method, Settings, make_settings, typed, unused_settings
from faultcl_lib.publish.availability import SIMULATED_NOTICE, resolve_dataset
from faultcl_lib.publish.display import literal, say, show


def _refuse_overridden(
    given: Mapping[str, Any], own: Mapping[str, Any], fixed: Iterable[str]
) -> None:
    """Refuse the reader's settings that the chapter makes itself, unless the two agree."""
    for name in given.keys() & {"dataset", "profile", "seed"}:
        raise FaultclError(f"Give {name} as a parameter of its own, and not among the settings.")
    for name in sorted(given.keys() & set(fixed)):
        if name not in own or typed({name: own[name]}) != typed({name: given[name]}):
            raise FaultclError(
                f"This chapter's argument rests on its own choice of {name}, so that cannot be "
                "changed here. To try your value, use `faultcl experiment`, or edit the notebook."
            )


class Chapter:
    """A reader's parameters, each of which is either honoured or refused at once.

    ``usual`` is the real dataset that the chapter is written for. ``dataset`` is a name, a path,
    ``real`` for the usual one, or ``auto``, which falls back to the simulator. Each of the
    ``settings`` reaches those of the chapter's ``methods`` that have it, and replaces the chapter's
    ``defaults``. ``fixed`` names the settings that the chapter makes, varies or ignores itself.
    ``split`` is for the captions of a chapter that makes its own.
    """

    def __init__(
        self,
        usual: str,
        dataset: str,
        profile: str,
        seed: int,
        settings: Mapping[str, Any],
        split: str = "",
        *,
        methods: Sequence[Method] = ("spectral",),
        fixed: Iterable[str] = (),
        defaults: Mapping[str, Any] | None = None,
    ) -> None:
        self.methods, self.given = list(methods) or ["spectral"], dict(settings)
        self.fixed = {*fixed, "evaluate_on"}  # every chapter speaks of test windows
        _refuse_overridden(self.given, defaults or {}, self.fixed)
        self.dataset = resolve_dataset(str(dataset), usual)
        self.simulated = is_simulated(self.dataset)
        self.base = {"profile": profile, "seed": seed, **(defaults or {}), **settings}
        if "scenario" not in self.base:
            self.base["scenario"] = dataset_defaults(usual)["scenario"]
            if self.base["scenario"] != "class" and not self._has_conditions():
                self.base["scenario"] = "class"
        self._refuse_unused()
        self._announce(split)

    def options(self, method: Method, **changes: Any) -> dict[str, Any]:
        """The keywords of a run: those of the chapter's settings that it uses, and ``changes``."""
        _refuse_overridden(self.given, changes, changes)
        unused = unused_settings(method, self.dataset, self.base | changes)
        return {name: value for name, value in self.base.items() if name not in unused} | changes

    def show(self, fig: Figure, caption: str, alt: str) -> None:
        """Show a figure of this run, and say so in its caption."""
        show(fig, f"{caption} {self.made_by}", alt)

    def _first_run(self) -> Settings:
        return make_settings(self.methods[0], self.dataset, **self.options(self.methods[0]))

    def _has_conditions(self) -> bool:
        return len({each.condition for each in load_recordings(self._first_run())}) > 1

    def _refuse_unused(self) -> None:
        unused = [unused_settings(method, self.dataset, self.base) for method in self.methods]
        for name in self.given:
            if all(name in each for each in unused):
                typed({name: self.given[name]})  # for a mistyped name, this has the nearest one
                raise FaultclError(f"No run of this chapter uses {name}. {unused[0][name]}")

    def _announce(self, split: str) -> None:
        run = self._first_run()
        threadpool_limits(run.threads)  # chapters run side by side
        if self.simulated:
            display(HTML(f'<p class="simulated"><strong>{SIMULATED_NOTICE}</strong></p>'))
        name = "simulated bearings" if self.simulated else self.dataset
        split = split or f"{run.split} split"
        yours = "".join(f", {key}={value}" for key, value in self.given.items())
        self.made_by = (
            f"Live run: {name}, {split}, {run.profile} profile{yours}, one seed ({run.seed})."
        )
        say(
            f"**This run:** {literal(name)} ({source(self.dataset).CREDIT}), as a {run.scenario} "
            f"stream; {split}; {run.profile} profile{literal(yours)}; seed {run.seed}."
        )
