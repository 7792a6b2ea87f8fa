"""What made a run: the commit, the versions and the hardware."""

import platform
import shutil
import subprocess
import sys
from functools import cache
from typing import Any

from joblib import cpu_count

from faultcl_lib import __version__
from faultcl_lib.experiments.cache import code_digest, versions
from faultcl_lib.storage import PACKAGE


@cache
def _commit() -> str | None:
    if not (PACKAGE.parent / ".git").exists() or not shutil.which("git"):
        return None

    def git(*words: str) -> str:
        command = ["git", "--no-optional-locks", *words]  # if killed, it would leave a lock behind
        done = subprocess.run(command, cwd=PACKAGE, capture_output=True, text=True)
        return done.stdout.strip()

    return git("rev-parse", "HEAD") + ("-changed" if git("status", "--porcelain", ".") else "")


@cache
def hardware() -> str:
    """The processor, its cores and the system."""
    from cpuinfo import get_cpu_info

    processor = get_cpu_info().get("brand_raw", platform.machine())
    return f"{processor}, {cpu_count()} cores, {platform.system()}"


def _card() -> str:
    """The CUDA card, if this process has used one."""
    torch = sys.modules.get("torch")
    return f", {torch.cuda.get_device_name()}" if torch and torch.cuda.is_initialized() else ""


def provenance() -> dict[str, Any]:
    """This process's code and machine, as JSON."""
    return {
        "commit": _commit(),
        "code_checksum": code_digest(),
        "versions": {"faultcl": __version__, **versions()},
        "hardware": hardware() + _card(),
    }
