"""The kinds of a digest's sections. Every `SectionKind` in this folder is found by itself."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from digest.editions.section_kind import SectionKind


@cache
def section_kinds() -> dict[str, SectionKind]:
    """Each kind by its reason, in the order of their places."""
    modules = [import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__)]
    kinds = [value for module in modules for value in vars(module).values() if isinstance(value, SectionKind)]
    return {kind.reason: kind for kind in sorted(kinds, key=lambda kind: kind.place)}
