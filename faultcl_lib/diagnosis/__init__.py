"""Your own recordings: learn them, store the model, come back, diagnose."""

from faultcl_lib.diagnosis.diagnosing import BadRecordings, diagnose
from faultcl_lib.diagnosis.learning import learn
from faultcl_lib.diagnosis.lesson import Lesson
from faultcl_lib.diagnosis.screening import Finding, screen
from faultcl_lib.diagnosis.showing import show
from faultcl_lib.diagnosis.upkeep import forget
from faultcl_lib.diagnosis.verdicts import Verdict

__all__ = [
    "BadRecordings",
    "Finding",
    "Lesson",
    "Verdict",
    "diagnose",
    "forget",
    "learn",
    "screen",
    "show",
]
