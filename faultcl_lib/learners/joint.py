"""Joint training: at each task, go on training on all data so far. The upper bound."""

from faultcl_lib.learners.finetune import Finetune
from faultcl_lib.learners.settings import TrainingSettings


class Joint(Finetune):
    """Fine-tuning that the stream hands every earlier task again."""

    class Settings(TrainingSettings):
        def unused(self) -> dict[str, str]:
            return super().unused() | {"budget_bytes": "joint keeps every window"}

    continual = False
    shares_first_task = True
