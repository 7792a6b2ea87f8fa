"""What the two papers claim."""

from collections.abc import Callable
from functools import partial
from typing import Any

from faultcl_lib.experiments.ledger.verdicts import Claim

# R-REMIND's Table 6: Acc and BWT
TABLE_6 = {
    "R-REMIND": (98.05, -3.89),
    "1: plain CNN": (97.66, -4.74),
    "2: ResNet-18": (96.38, -6.82),
    "3: uncompressed buffer": (97.28, -6.11),
    "4: no IR-A": (97.29, -5.09),
    "5: no IR-B": (97.33, -5.80),
    "6: no fully connected modules": (96.69, -7.46),
    "7: no buffer": (97.25, -6.20),
}
_ACC, _BWT = TABLE_6["R-REMIND"]
_table_6 = partial(Claim, own_data="paderborn", sweeps=("exact_paderborn", "table6"))
_FULL_MODEL = {"name": "R-REMIND"}

RREMIND = [
    # The bounds are the paper's means less its standard deviations.
    _table_6("Acc is about 98", "98.05 ± 0.70", of=_FULL_MODEL, bound=_ACC - 0.70),
    _table_6("BWT is about -4", "-3.89 ± 1.84", of=_FULL_MODEL, measure="bwt", bound=_BWT - 1.84),
    *(
        _table_6(
            f"{title} is above model {name}",
            f"+{TABLE_6['R-REMIND'][i] - figures[i]:.2f}",
            of=_FULL_MODEL,
            against={"name": name},
            measure=measure,
        )
        for name, figures in list(TABLE_6.items())[1:]
        for i, (title, measure) in enumerate((("Acc", "mean_accuracy"), ("BWT", "bwt")))
    ),
    _table_6(
        "The plain CNN is above ResNet-18",
        "+1.28",
        of={"name": "1: plain CNN"},
        against={"name": "2: ResNet-18"},
    ),
    _table_6(
        "Uncompressed features take more MB",
        "much more",
        of={"name": "3: uncompressed buffer"},
        against=_FULL_MODEL,
        measure="memory_megabytes",
    ),
]


def _mcil(exemplars: int, **changes: Any) -> dict[str, Any]:
    """FT+NCC+H with one new label a task, or a variation of it."""
    usual = {"classifier": "ncc", "selection": "herding", "method": "mcil", "phases": None}
    return usual | {"exemplars": exemplars} | changes


_FT_H, _FT_R = {"classifier": "head"}, {"classifier": "head", "selection": "random"}
_FULL = {"method": "joint", "classifier": "head"}
_cwru = partial(Claim, own_data="cwru", sweeps=("exact_cwru", "mcil_cwru", "mcil_cwru_short"))
_noise = partial(Claim, own_data="cwru", sweeps=("exact_cwru", "mcil_noise", "mcil_cwru_short"))
_motors = partial(Claim, own_data="amcf", sweeps=("mcil_uoemd",))


def _table_4(claim: Callable[..., Claim], dataset: str) -> list[Claim]:
    chosen = {"dataset": dataset, "learning_rate": 0.001, "batch_size": 30}
    changes = [("learning_rate", 0.01), ("learning_rate", 0.0001), ("batch_size", 50)]
    return [
        claim(
            f"{name.replace('_', ' ').capitalize()} {chosen[name]} is above {other}",
            "yes",
            of=chosen,
            against={name: other},
            sweeps=("mcil_table4",),
        )
        for name, other in changes
    ]


def _leads_under_noise(claim: Callable[..., Claim]) -> list[Claim]:
    return [
        claim(f"SNR {db}: above {name}", "yes", of=_mcil(5), against=other, measure=f"{db} dB")
        for name, other in (("the head", _FT_H), ("training on all data", _FULL))
        for db in (5, 10)
    ]


MCIL_CWRU = [
    _cwru("1 exemplar: accuracy", "above 93", of=_mcil(1), bound=93),
    _cwru("1 exemplar: lead over FT+R", "at least 6.27", of=_mcil(1), against=_FT_R, bound=6.27),
    _cwru("1 exemplar: NCC is above the head", "yes", of=_mcil(1), against=_FT_H),
    _cwru(
        "1 exemplar: FT+H is above FT",
        "yes",
        of=_mcil(1, **_FT_H),
        against={"exemplars": 0},
    ),
    _cwru(
        "1 exemplar: FT+R is better over 2 phases than over 8",
        "yes",
        of=_mcil(1, **_FT_R, phases=2),
        against={"phases": None},
    ),
    _cwru("3 exemplars: accuracy", "above 99", of=_mcil(3), bound=99),
    _cwru("5 exemplars: lead over FT+R", "+0.48", of=_mcil(5), against=_FT_R),
    _cwru("10 exemplars: lead over FT+R", "+0.39", of=_mcil(10), against=_FT_R),
    _cwru("10 exemplars: FT+R", "above 99", of=_mcil(10, **_FT_R), bound=99),
    _cwru("5 exemplars are better than 1", "yes", of=_mcil(5), against={"exemplars": 1}),
    _cwru(
        "5 exemplars: herding is above random",
        "slightly",
        of=_mcil(5),
        against={"selection": "random"},
    ),
    _cwru("All data, in one phase", "100.00", of=_FULL, bound=99.5, sweeps=("mcil_full",)),
    *_table_4(_cwru, "cwru"),
    _noise("SNR 5: accuracy", "above 94", of=_mcil(5), measure="5 dB", bound=94),
    *_leads_under_noise(_noise),
]

MCIL_MOTORS = [
    _motors("1 exemplar: accuracy", "above 94", of=_mcil(1), bound=94),
    _motors("1 exemplar: lead over FT+R", "at least 20", of=_mcil(1), against=_FT_R, bound=20),
    _motors("5 exemplars: accuracy", "98.32", of=_mcil(5), bound=98),
    _motors("5 exemplars: lead over FT+R", "+5.07", of=_mcil(5), against=_FT_R),
    _motors("Training on all data", "99.38", of=_FULL, bound=99),
    _motors(
        "1 exemplar: FT+R is better over 6 phases than over 2",
        "yes",
        of=_mcil(1, **_FT_R),
        against={"phases": 2},
    ),
    _motors("10 exemplars: accuracy", "98.85", of=_mcil(10), bound=98.5),
    _motors("10 exemplars: lead over FT+R", "+3.79", of=_mcil(10), against=_FT_R),
    _motors(
        "1 exemplar: herding is above random",
        "slightly",
        of=_mcil(1),
        against={"selection": "random"},
    ),
    _motors("SNR 5: accuracy", "above 92", of=_mcil(5), measure="5 dB", bound=92),
    *_leads_under_noise(_motors),
    *_table_4(_motors, "uoemd"),
]
