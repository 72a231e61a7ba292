"""The sets in which arXiv offers its papers for harvesting, and the categories by which people know them."""

_ON_THEIR_OWN = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")
_IN_PHYSICS = (
    *("astro-ph", "cond-mat", "gr-qc", "hep-ex", "hep-lat", "hep-ph", "hep-th"),
    *("math-ph", "nlin", "nucl-ex", "nucl-th", "physics", "quant-ph"),
)
# The set of each archive.
ARCHIVES = {archive: archive for archive in _ON_THEIR_OWN} | {archive: f"physics:{archive}" for archive in _IN_PHYSICS}


def set_of(code: str) -> str:
    """The set that holds a category or an archive, such as cs:cs:LG for cs.LG. "physics" is the whole group."""
    archive, _, subject = code.partition(".")
    if subject:
        return f"{'physics' if archive in _IN_PHYSICS else archive}:{archive}:{subject}"
    return code if code == "physics" else ARCHIVES[code]


def code_of(set_name: str) -> str:
    """The category or the archive that a set holds, such as cs.LG for cs:cs:LG."""
    return ".".join(set_name.split(":")[1:]) or set_name


def archives_in(set_name: str) -> list[str]:
    """The archives that a set holds, in whole or in part."""
    wanted = f"{set_name.lower()}:"
    return [archive for archive, own in ARCHIVES.items() if wanted.startswith(f"{own}:") or own.startswith(wanted)]
