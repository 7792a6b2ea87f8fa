"""What each task of a stream brings, and so which task a window belongs to."""

import re
from dataclasses import dataclass

import numpy as np

from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError, require


@dataclass(frozen=True)
class Arrival:
    """A task brings these ``labels``, from these ``places``: conditions, or machines.

    No labels stands for every label, and no places for every place.
    """

    labels: tuple[str, ...] = ()
    places: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return ", ".join([*self.places, *self.labels])


def places_of(windows: Windows, scenario: str) -> np.ndarray:
    """Each window's machine in a machine stream, and its condition in any other."""
    return windows.column("rig" if scenario == "machine" else "condition")


def natural_order(names: list[str]) -> list[str]:
    """Names by the numbers in them. If some have none, the order in which they came is kept.

    >>> natural_order(["1000rpm", "1200rpm", "800rpm"]), natural_order(["low", "high"])
    (['800rpm', '1000rpm', '1200rpm'], ['low', 'high'])
    """

    def key(name: str) -> list[str | float]:
        # Text and numbers take turns. A hyphen is a minus only where it starts a word.
        pieces = re.split(r"((?:(?<!\w)-)?\d+(?:\.\d+)?)", name)
        return [float(piece) if i % 2 else piece.strip() for i, piece in enumerate(pieces)]

    if all(re.search(r"\d", name) for name in names):
        return sorted(names, key=key)
    return names


def label_order(taught: Windows, settings: DataSettings) -> list[str]:
    """The labels of ``class_order``, and then the others in the seed's order."""
    labels = sorted(set(taught.labels.tolist()))
    for label in settings.class_order:
        require("label to learn", label, labels)
    shuffled = np.random.default_rng([settings.seed, 3]).permutation(labels).tolist()
    return list(dict.fromkeys([*settings.class_order, *shuffled]))


def _place_order(taught: Windows, settings: DataSettings) -> list[str]:
    """The conditions or machines that are trained on: as typed, or else in their natural order."""
    kind = "machine" if settings.scenario == "machine" else "condition"
    places = list(dict.fromkeys(places_of(taught, settings.scenario).tolist()))
    if len(places) < 2:
        raise FaultclError(
            f"A {settings.scenario} stream needs two {kind}s to train on, and "
            f"{settings.dataset} has {len(places)} here. Use the class scenario."
        )
    if "" in places:
        unnamed = taught.column("name")[places_of(taught, settings.scenario) == ""][0]
        raise FaultclError(f"A {settings.scenario} stream needs the {kind} of {unnamed}.")
    typed = settings.machines if kind == "machine" else settings.conditions
    if typed:
        return [place for place in dict.fromkeys([*typed, *places]) if place in places]
    if kind == "machine" or settings.load_hp:  # these came in the order that was asked for
        return places
    return natural_order(places)


def _shared_out(names: list[str], count: int) -> list[tuple[str, ...]]:
    """``names`` in ``count`` consecutive groups. With too few, neighbouring groups share one."""
    if len(names) < count:
        return [(names[i * len(names) // count],) for i in range(count)]
    return [tuple(group.tolist()) for group in np.array_split(names, count)]


def _label_groups(
    labels: list[str], settings: DataSettings, usual_phases: int
) -> list[tuple[str, ...]]:
    """``initial_classes`` labels for the first task, and the rest spread over the others."""
    if len(labels) < 2:
        raise FaultclError(f"A {settings.scenario} stream needs two labels; found {labels}.")
    first = 1 if len(labels) == 2 and settings.initial_classes == 2 else settings.initial_classes
    rest = labels[first:]
    if not rest:
        raise FaultclError(
            f"initial_classes={first} leaves none of {len(labels)} labels for later."
        )
    phases = settings.phases or min(len(rest), usual_phases)
    if phases > len(rest):
        raise FaultclError(f"phases={phases}, but only {len(rest)} labels follow the first task.")
    return [tuple(labels[:first]), *_shared_out(rest, phases)]


def plan_tasks(taught: Windows, settings: DataSettings) -> list[Arrival]:
    """What each task brings, given all the windows that may be trained on."""
    labels = label_order(taught, settings)
    if settings.scenario == "class":
        return [Arrival(labels=group) for group in _label_groups(labels, settings, len(labels))]
    first, *later = _place_order(taught, settings)
    if settings.scenario != "mixed":
        return [Arrival(places=(place,)) for place in (first, *later)]
    groups = _label_groups(labels, settings, len(later))
    conditions = [(first,), *_shared_out(later, len(groups) - 1)]
    plan = [Arrival(group, places) for group, places in zip(groups, conditions, strict=True)]
    recorded = set(zip(taught.labels.tolist(), taught.column("condition").tolist(), strict=True))
    for arrival in plan:
        for label in arrival.labels:
            if not any((label, place) in recorded for place in arrival.places):
                raise FaultclError(
                    f"The mixed stream brings {label!r} at {' or '.join(arrival.places)}, where it "
                    "was not recorded. Set class_order to fit, or use the class scenario."
                )
    return plan


def task_numbers(
    windows: Windows, plan: list[Arrival], taught: Windows, scenario: str
) -> np.ndarray:
    """The task of each window, shape (n,). It is -1 for a window that no task has."""
    labels, places = windows.labels, places_of(windows, scenario)
    taught_labels, taught_places = taught.labels, places_of(taught, scenario)
    held_out = ~np.isin(places, taught_places)
    numbers = np.full(len(windows), -1)
    if scenario in ("class", "mixed"):
        for number, arrival in enumerate(plan):
            belongs = np.isin(labels, arrival.labels)
            if arrival.places:  # a label comes in one task only, and so old faults do not return
                belongs &= np.isin(places, arrival.places) | held_out
            numbers[belongs] = number
        return numbers

    # A place that is never taught is tested in every task, in equal shares.
    numbers[held_out] = np.flatnonzero(held_out) % len(plan)
    for number, arrival in enumerate(plan):
        numbers[np.isin(places, arrival.places)] = number
    known = np.zeros(len(windows), bool)
    for number, arrival in enumerate(plan):
        known |= np.isin(labels, taught_labels[np.isin(taught_places, arrival.places)])
        numbers[(numbers == number) & ~known] += 1  # no label is tested before it is taught
    numbers[~known] = -1
    return numbers
