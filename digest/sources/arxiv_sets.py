"""The sets in which arXiv offers its papers for harvesting."""

_ON_THEIR_OWN = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")
_IN_PHYSICS = (
    *("astro-ph", "cond-mat", "gr-qc", "hep-ex", "hep-lat", "hep-ph", "hep-th"),
    *("math-ph", "nlin", "nucl-ex", "nucl-th", "physics", "quant-ph"),
)
# The set of each archive.
ARCHIVES = {archive: archive for archive in _ON_THEIR_OWN} | {archive: f"physics:{archive}" for archive in _IN_PHYSICS}


def archives_in(set_name: str) -> list[str]:
    """The archives that a set holds, in whole or in part. It may be a group, an archive or a category (cs:cs:AI)."""
    wanted = f"{set_name.lower()}:"
    return [archive for archive, own in ARCHIVES.items() if wanted.startswith(f"{own}:") or own.startswith(wanted)]
