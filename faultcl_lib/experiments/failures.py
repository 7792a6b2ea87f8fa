"""Failures that are no fault of the code, in words for the user."""

from faultcl_lib.errors import FaultclError

# PyTorch raises a RuntimeError where NumPy raises a MemoryError.
_TORCH_HAS_NO_MEMORY = ("DefaultCPUAllocator", "out of memory")


def explained(error: BaseException) -> str | None:
    """What to say of a mistake, a disk or a lack of memory; None for an error in the code."""
    text = str(error)
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, FaultclError | OSError):
        return text
    from_torch = isinstance(error, RuntimeError) and any(s in text for s in _TORCH_HAS_NO_MEMORY)
    if isinstance(error, MemoryError) or from_torch:
        detail = f" ({text})" if text else ""
        return f"There is not enough memory{detail}. Use less data, or smaller settings."
    return None
