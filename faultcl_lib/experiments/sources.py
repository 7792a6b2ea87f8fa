"""A checksum of a user's learner or network, which changes when its behaviour could.

It describes the objects that are in memory, and not their files: a notebook's class has no file,
and a file may have been edited since it was imported.
"""

import dis
import importlib
import inspect
import sys
import sysconfig
import uuid
from collections.abc import Iterator
from functools import cached_property, partial
from types import CodeType, ModuleType
from typing import Any

import joblib

from faultcl_lib.storage import digest

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_BOOKKEEPING = ("_abc_impl", "model_config", "__annotate__", "__annotate_func__")


def _code_and_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _code_and_inner(constant)


class _Describer:
    """Follows everything that the user wrote. An installed library counts by its version."""

    def __init__(self, package: str) -> None:
        self.package = package  # the user's own, even if it is installed
        self.visited: dict[int, Any] = {}

    def is_library(self, module_name: str | None) -> bool:
        package = str(module_name).partition(".")[0]
        if package == "faultcl_lib" or package in sys.stdlib_module_names:
            return True
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package not in (self.package, "__main__") and file.startswith(_INSTALLED)

    def library(self, module_name: str, name: str) -> list[str]:
        package = sys.modules.get(module_name.partition(".")[0])
        return [module_name, name, str(getattr(package, "__version__", ""))]

    def describe(self, value: Any) -> Any:
        if value is None or isinstance(value, bool | int | float | complex | str | bytes):
            return repr(value)
        if isinstance(value, tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(digest(self.describe(item)) for item in value)
        if id(value) in self.visited:
            return f"as number {list(self.visited).index(id(value))}"
        self.visited[id(value)] = value
        if isinstance(value, list):
            return self.describe(tuple(value))
        if isinstance(value, dict):
            return self.describe(tuple(value.items()))
        if isinstance(value, CodeType):
            return self.describe((value.co_code, value.co_names, value.co_consts))
        if isinstance(value, ModuleType):
            if self.is_library(value.__name__):
                return self.library(value.__name__, "")
            return self.members(value)
        if isinstance(value, classmethod | staticmethod):
            return self.describe(value.__func__)
        if isinstance(value, property):
            return self.describe((value.fget, value.fset))
        if isinstance(value, cached_property):
            return self.describe(value.func)
        if isinstance(value, partial):
            return self.describe((value.func, value.args, value.keywords))
        if inspect.ismethod(value):
            return self.describe((value.__func__, value.__self__))
        if inspect.isclass(value) or inspect.isroutine(value):
            return self.definition(value)
        if not self.is_library(type(value).__module__):
            return [self.describe(type(value)), self.describe(getattr(value, "__dict__", None))]
        try:
            return joblib.hash(value)
        except Exception:  # what cannot be described is never taken for the same
            return uuid.uuid4().hex

    def definition(self, value: Any) -> Any:
        """A class or a function."""
        module = getattr(value, "__module__", None) or "builtins"
        if self.is_library(module):
            return self.library(module, getattr(value, "__qualname__", ""))
        if inspect.isclass(value):
            return [self.describe(value.__bases__), self.members(value)]
        value = inspect.unwrap(value) if not hasattr(value, "__code__") else value
        if not hasattr(value, "__code__"):  # compiled, and not installed
            return uuid.uuid4().hex
        used: dict[str, Any] = {}
        for code in _code_and_inner(value.__code__):
            for step in dis.get_instructions(code):
                if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                    used[step.argval] = value.__globals__.get(step.argval)
                elif step.opname == "IMPORT_NAME":
                    used[f"import {step.argval}"] = self.imported(step.argval, value)
        enclosed = tuple(cell.cell_contents for cell in value.__closure__ or ())
        defaults = value.__defaults__, value.__kwdefaults__
        return self.describe((value.__code__, defaults, enclosed, used))

    def imported(self, name: str, function: Any) -> ModuleType | None:
        """The module that a function imports when it runs."""
        for candidate in (name, f".{name}"):
            try:
                return importlib.import_module(candidate, function.__globals__.get("__package__"))
            except ImportError, TypeError, ValueError:
                continue
        return None

    def members(self, holder: Any) -> Any:
        """What a class or a module defines, without what Python itself keeps there."""
        own = {
            name: member
            for name, member in sorted(vars(holder).items())
            if name not in _BOOKKEEPING
            and (inspect.isfunction(member) or not name.startswith("__"))
        }
        return self.describe(own)


def source_checksum(value: Any) -> str:
    """SHA-256 of a class or a function, and of the user's code and values that it reaches."""
    package = str(getattr(value, "__module__", "")).partition(".")[0]
    return digest(_Describer(package).describe(value))
