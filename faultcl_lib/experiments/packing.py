"""A call that brings the user's code with it, for a worker that cannot import it."""

import pickle
import site
import sys
import sysconfig
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import cloudpickle

from faultcl_lib.errors import FaultclError

_INSTALLED = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())


def _users_modules() -> list[ModuleType]:
    """The imported modules that are plain Python and not installed, so may be here alone."""
    found = []
    for name, module in list(sys.modules.items()):
        if type(module) is not ModuleType or name != module.__name__:
            continue  # a stand-in or an alias
        file = vars(module).get("__file__") or ""
        ours = name.partition(".")[0] == "faultcl_lib"
        if file.endswith(".py") and not ours and not file.startswith(_INSTALLED):
            found.append(module)
    return found


def _unpack_and_call(content: bytes) -> Any:
    return pickle.loads(content)()


def packed(call: Callable[[], Any]) -> Callable[[], Any]:
    """The same call, holding the user's classes and functions as they are in memory."""
    already = cloudpickle.list_registry_pickle_by_value()
    modules = [module for module in _users_modules() if module.__name__ not in already]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return partial(_unpack_and_call, cloudpickle.dumps(call))
    except (TypeError, pickle.PicklingError) as error:
        raise FaultclError(
            f"Your learner or network cannot be sent to a worker ({error}). "
            "With one job, the sweep runs in this process."
        ) from error
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
