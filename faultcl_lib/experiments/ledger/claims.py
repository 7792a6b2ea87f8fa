"""What the two papers claim.

A bound is the paper's "above" or "at least". For a plain figure it lies a little lower, and for a
plain lead it is zero.
"""

from functools import partial

from faultcl_lib.experiments.ledger import papers
from faultcl_lib.experiments.ledger.papers import Changes, Paper
from faultcl_lib.experiments.ledger.verdicts import Claim

# R-REMIND's Table 6: what each model changes, its Acc and its BWT
TABLE_6: dict[str, tuple[Changes, float, float]] = {
    "R-REMIND": ({}, 98.05, -3.89),
    "a plain CNN": ({"network": "cnn"}, 97.66, -4.74),
    "ResNet-18": ({"network": "resnet18"}, 96.38, -6.82),
    "an uncompressed buffer": ({"quantise": "none"}, 97.28, -6.11),
    "no IR-A modules": ({"blocks": "11"}, 97.29, -5.09),
    "no IR-B modules": ({"blocks": "0000000000"}, 97.33, -5.80),
    "no fully connected modules": ({"hidden": []}, 96.69, -7.46),
    "no buffer": ({"method": "finetune"}, 97.25, -6.20),
}
_, _ACC, _BWT = TABLE_6["R-REMIND"]
_rremind = partial(Claim, papers.RREMIND)


def _leads_over(model: str) -> list[Claim]:
    changes, accuracy, bwt = TABLE_6[model]
    lead = partial(_rremind, against=changes)
    return [
        lead(f"It is more accurate than with {model}", f"+{_ACC - accuracy:.2f}"),
        lead(f"It forgets less than with {model}", f"+{_BWT - bwt:.2f}", measure="bwt"),
    ]


BUFFER_HELPS = _leads_over("no buffer")[0]
NETWORK_HELPS = _leads_over("a plain CNN")[0]
RREMIND = [
    # These bounds are the paper's means less its standard deviations.
    _rremind("Its accuracy is about 98%", "98.05 ± 0.70", bound=_ACC - 0.70),
    _rremind("It forgets about 4 points", "-3.89 ± 1.84", bound=_BWT - 1.84, measure="bwt"),
    *(claim for model in list(TABLE_6)[1:] for claim in _leads_over(model)),
    _rremind(
        "A plain CNN is more accurate than ResNet-18",
        "+1.28",
        of={"network": "cnn"},
        against={"network": "resnet18"},
    ),
    _rremind(
        "An uncompressed buffer takes more memory",
        "much more",
        of={"quantise": "none"},
        against={"quantise": "map"},
        measure="memory_megabytes",
    ),
]

ONE, THREE, TEN = {"exemplars": 1}, {"exemplars": 3}, {"exemplars": 10}
RANDOM = {"selection": "random"}
FT_H = {"classifier": "head"}
FT_R = FT_H | RANDOM
FULL = {"method": "joint"}
TUNING = FT_H | {"evaluate_on": "validation", "learning_rate": 0.001, "batch_size": 30}


def _table_4(paper: Paper) -> list[Claim]:
    tuned = partial(Claim, paper, stated="yes", of=TUNING)
    return [
        tuned("A learning rate of 0.001 beats 0.01", against={"learning_rate": 0.01}),
        tuned("A learning rate of 0.001 beats 0.0001", against={"learning_rate": 0.0001}),
        tuned("A batch of 30 beats one of 50", against={"batch_size": 50}),
    ]


def _leads_under_noise(paper: Paper) -> list[Claim]:
    return [
        Claim(paper, f"At SNR {snr}, it beats {name}", "yes", against=other, snr=snr)
        for name, other in (("the head", FT_H), ("training on all data", FULL))
        for snr in (5, 10)
    ]


_cwru = partial(Claim, papers.MCIL_CWRU)
ONE_EXEMPLAR = _cwru("One exemplar is enough", "above 93", ONE, bound=93)
ONE_EXEMPLAR_LEAD = _cwru("With one, it is far ahead of FT+R", "at least 6.27", ONE, FT_R, 6.27)
CENTROIDS_HELP = _cwru("With one, centroids beat the head", "yes", ONE, FT_H)
NOISE = _cwru("It stays accurate at SNR 5", "above 94", bound=94, snr=5)
NOISE_LEADS = _leads_under_noise(papers.MCIL_CWRU)
MCIL_CWRU = [
    ONE_EXEMPLAR,
    ONE_EXEMPLAR_LEAD,
    CENTROIDS_HELP,
    _cwru("The head does better with one exemplar than none", "yes", ONE | FT_H, {"exemplars": 0}),
    _cwru(
        "With one, FT+R does better over 2 phases than over 8",
        "yes",
        of=ONE | FT_R | {"phases": 2},
        against={"phases": 8},
    ),
    _cwru("Three exemplars nearly match all data", "above 99", THREE, bound=99),
    _cwru("With five, it is ahead of FT+R", "+0.48", against=FT_R),
    _cwru("With ten, it is ahead of FT+R", "+0.39", TEN, FT_R),
    _cwru("With ten, FT+R nearly matches all data", "above 99", TEN | FT_R, bound=99),
    _cwru("Five exemplars beat one", "yes", against=ONE),
    _cwru("With five, herding beats a random choice", "slightly", against=RANDOM),
    _cwru("All data at once gives a perfect score", "100.00", FULL | {"phases": 1}, bound=99.5),
    *_table_4(papers.MCIL_CWRU),
    NOISE,
    *NOISE_LEADS,
]

_motors = partial(Claim, papers.MCIL_MOTORS)
MCIL_MOTORS = [
    _motors("One exemplar is enough", "above 94", ONE, bound=94),
    _motors("With one, it is far ahead of FT+R", "at least 20", ONE, FT_R, 20),
    _motors("With one, herding beats a random choice", "slightly", ONE, RANDOM),
    _motors(
        "With one, FT+R does better over 6 phases than over 2",
        "yes",
        of=ONE | FT_R,
        against={"phases": 2},
    ),
    _motors("Five exemplars nearly match all data", "98.32", bound=98),
    _motors("With five, it is ahead of FT+R", "+5.07", against=FT_R),
    _motors("Ten exemplars nearly match all data", "98.85", TEN, bound=98.5),
    _motors("With ten, it is ahead of FT+R", "+3.79", TEN, FT_R),
    _motors("Training on all data is nearly perfect", "99.38", FULL, bound=99),
    *_table_4(papers.MCIL_MOTORS),
    _motors("It stays accurate at SNR 5", "above 92", bound=92, snr=5),
    *_leads_under_noise(papers.MCIL_MOTORS),
]
