"""Failures that are no fault of the code, in words for the user."""

from faultcl_lib.errors import FaultclError

# PyTorch raises a RuntimeError where NumPy raises a MemoryError.
_TORCH_HAS_NO_MEMORY = ("DefaultCPUAllocator", "out of memory")


def is_out_of_memory(error: BaseException) -> bool:
    """Whether Python, NumPy or PyTorch could not get the memory that it asked for."""
    if isinstance(error, RuntimeError):
        return any(words in str(error) for words in _TORCH_HAS_NO_MEMORY)
    return isinstance(error, MemoryError)


def explained(error: BaseException) -> str | None:
    """What to say of a mistake, a disk or a lack of memory; None for an error in the code."""
    text = str(error)
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, FaultclError | OSError):
        return text
    if is_out_of_memory(error):
        detail = f" ({text})" if text else ""
        return f"There is not enough memory{detail}. Use less data, or smaller settings."
    return None
