"""Where a network runs, on how many threads, and in what precision."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import torch

from faultcl_lib.errors import FaultclError


@cache
def _cuda_problem(device: str) -> str:
    """Why this CUDA device cannot be used; empty if it can."""
    if (torch.device(device).index or 0) >= torch.cuda.device_count():
        return "PyTorch finds no such CUDA device"
    try:  # PyTorch also lists cards that its build has no kernels for
        (torch.ones(1, device=device) + 1).item()
    except RuntimeError as error:
        return f"this build of PyTorch cannot run on that card ({str(error).splitlines()[0]})"
    return ""


def find_device(name: str) -> str:
    """The device that the setting stands for. ``auto`` takes CUDA only if it works."""
    if name == "auto":
        return "cpu" if _cuda_problem("cuda") else "cuda"
    if name != "cpu" and (problem := _cuda_problem(name)):
        raise FaultclError(f"device={name}, but {problem}. Use cpu.")
    return name


@cache
def has_bfloat16(device: str) -> bool:
    """Whether the device has instructions for it. Where it is emulated, it is slower."""
    if device != "cpu":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    from cpuinfo import get_cpu_info

    return not {"avx512_bf16", "amx_bf16"}.isdisjoint(get_cpu_info().get("flags", []))


@contextmanager
def on_threads(count: int) -> Iterator[None]:
    """Run PyTorch on this many threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def repeatable(seed: int, threads: int) -> Iterator[None]:
    """Make PyTorch's results depend on the seed alone, and leave its state as it was."""
    cudnn = torch.backends.cudnn
    before = cudnn.deterministic, cudnn.benchmark
    cards = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else []
    cudnn.deterministic, cudnn.benchmark = True, False
    try:
        with torch.random.fork_rng(cards), on_threads(threads):
            torch.manual_seed(seed)
            yield
    finally:
        cudnn.deterministic, cudnn.benchmark = before
