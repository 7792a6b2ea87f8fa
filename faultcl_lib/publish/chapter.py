"""A chapter's parameters, turned into runs and captions."""

from collections.abc import Iterable, Mapping
from typing import Any

from IPython.display import HTML, display
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from faultcl_lib.data.catalogue import is_simulated, load_recordings, source
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.streams import Stream, make_stream
from faultcl_lib.experiments.run import Result, run, snapshots
from faultcl_lib.experiments.settings import Method, Settings, make_settings, unused_settings
from faultcl_lib.publish.availability import SIMULATED_NOTICE, resolve_dataset
from faultcl_lib.publish.display import literal, say, show


class Chapter:
    """``usual`` is the real dataset that the chapter is written for.

    ``dataset`` is a name, a path, ``real`` for the usual one, or ``auto``, which falls back to the
    simulator. ``settings`` reach every run, except where a run sets the same name itself.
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
    ) -> None:
        self.dataset = resolve_dataset(str(dataset), usual)
        self.simulated = is_simulated(self.dataset)
        self.base = {"profile": profile, "seed": seed, **settings}
        if "scenario" not in self.base:
            self.base["scenario"] = source(usual).DEFAULTS["scenario"]
            if len({recording.condition for recording in self.recordings()}) < 2:
                self.base["scenario"] = "class"
        if self.simulated:
            display(HTML(f'<p class="simulated"><strong>{SIMULATED_NOTICE}</strong></p>'))
        s = self.settings("finetune")
        threadpool_limits(s.threads)  # chapters run side by side
        name = "simulated bearings" if self.simulated else self.dataset
        split = split or f"{s.split} split"
        self.made_by = f"Live run: {name}, {split}, {s.profile} profile, one seed ({s.seed})."
        say(
            f"**This run:** {literal(name)} ({source(self.dataset).CREDIT}), as a {s.scenario} "
            f"stream; {split}; {s.profile} profile; seed {s.seed}."
        )

    def options(self, method: Method, **changes: Any) -> dict[str, Any]:
        """The keywords of a run: those of the chapter's settings that it uses, and ``changes``."""
        unused = unused_settings(method, self.dataset, self.base | changes)
        return {name: value for name, value in self.base.items() if name not in unused} | changes

    def settings(self, method: str, **changes: Any) -> Settings:
        """The full settings of one of this chapter's runs."""
        return make_settings(method, self.dataset, **self.options(method, **changes))

    def recordings(self, **changes: Any) -> list[Recording]:
        """The recordings, at their own rates."""
        return load_recordings(self.settings("finetune", **changes))

    def stream(self, method: str = "finetune", **changes: Any) -> Stream:
        """The tasks that `run` would give this method."""
        return make_stream(self.settings(method, **changes))

    def run(self, method: str, snr_db: Iterable[float] = (), **changes: Any) -> Result:
        """One experiment, through the cache."""
        return run(self.settings(method, **changes), snr_db)

    def learners(self, method: str, **changes: Any) -> list[Any]:
        """The learner of `run` after each task."""
        return snapshots(self.settings(method, **changes))

    def show(self, fig: Figure, caption: str, alt: str) -> None:
        """Show a figure of this run, and say so in its caption."""
        show(fig, f"{caption} {self.made_by}", alt)
