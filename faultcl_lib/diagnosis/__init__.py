"""Your own recordings: learn them, store the model, come back, diagnose."""

from faultcl_lib.diagnosis.learning import Lesson, learn
from faultcl_lib.diagnosis.verdicts import Verdict, diagnose

__all__ = ["Lesson", "Verdict", "diagnose", "learn"]
