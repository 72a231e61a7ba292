"""Answer imports of the paths in `MOVES`."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from digest.compat.moves import MOVES

_OLD_MODULES = {key.partition(":")[0] for key in MOVES}
_OLD_PACKAGES = {name.rpartition(".")[0] for name in _OLD_MODULES}
_originals: dict[tuple[str, str], Any] = {}


def install() -> None:
    sys.meta_path.insert(0, _Finder())


def _successors(old_module: str) -> list[ModuleType]:
    paths = MOVES.get(old_module, ())
    return [import_module(path) for path in ([paths] if isinstance(paths, str) else paths)]


def _locate(old_module: str, name: str) -> tuple[ModuleType, str]:
    """The module that has an old name today, and what it is called there."""
    if isinstance(moved := MOVES.get(f"{old_module}:{name}"), str):
        path, _, new_name = moved.partition(":")
        return import_module(path), new_name
    # Python asks every module for names such as __path__, often while it is still being imported.
    if not name.startswith("__"):
        for module in _successors(old_module):
            if name in vars(module):
                return module, name
    raise AttributeError(f"module {old_module!r} has no attribute {name!r}")


def _value_of(old_module: str, name: str) -> Any:
    return getattr(*_locate(old_module, name))


def _public_names(old_module: str) -> list[str]:
    names = {name for module in _successors(old_module) for name in vars(module) if not name.startswith("_")}
    return sorted(names | {key.partition(":")[2] for key in MOVES if key.startswith(f"{old_module}:")})


class _GoneModule(ModuleType):
    """A stand-in for a module that no longer exists.

    It holds nothing of its own, so reading or setting a name reaches the code that runs.
    """

    def __getattr__(self, name: str) -> Any:
        return _public_names(self.__name__) if name == "__all__" else _value_of(self.__name__, name)

    def __setattr__(self, name: str, value: Any) -> None:
        try:
            module, new_name = _locate(self.__name__, name)
        except AttributeError:
            super().__setattr__(name, value)
        else:
            _originals.setdefault((self.__name__, name), getattr(module, new_name))
            setattr(module, new_name, value)

    def __delattr__(self, name: str) -> None:
        """Restore what a name held before it was set. This is how `mock.patch` and its like take a change back."""
        if (self.__name__, name) in _originals:
            setattr(*_locate(self.__name__, name), _originals.pop((self.__name__, name)))
        else:
            super().__delattr__(name)


class _GoneLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _GoneModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """Do nothing, since a module that is gone has no code to run."""


class _ChangedLoader(SourceFileLoader):
    """Loads a module that still exists, and lets it answer for the names that have left it."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        vars(module)["__getattr__"] = partial(_value_of, self.name)


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _OLD_MODULES and name not in _OLD_PACKAGES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:
            return ModuleSpec(name, _GoneLoader(), is_package=name in _OLD_PACKAGES)
        if name in _OLD_MODULES:
            spec.loader = _ChangedLoader(name, spec.origin)
        return spec
