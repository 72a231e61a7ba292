"""arXiv's fields and categories, by code and by name."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from digest.text.words import words_of

# What people call a field, where that is not arXiv's name for it.
_OTHER_NAMES = {
    "math": ["math"],
    "maths": ["math"],
    "high energy physics": ["hep-ex", "hep-lat", "hep-ph", "hep-th"],
    "particle physics": ["hep-ex", "hep-lat", "hep-ph", "hep-th"],
    "high energy theory": ["hep-th"],
    "nuclear physics": ["nucl-ex", "nucl-th"],
    "astronomy": ["astro-ph"],
    "cosmology": ["astro-ph.CO"],
    "general relativity": ["gr-qc"],
    "soft matter": ["cond-mat.soft"],
    "statistical physics": ["cond-mat.stat-mech"],
    "computer vision": ["cs.CV"],
    "natural language processing": ["cs.CL"],
    "nlp": ["cs.CL"],
    "computational linguistics": ["cs.CL"],
    "hci": ["cs.HC"],
    "computer graphics": ["cs.GR"],
    "neuroscience": ["q-bio.NC"],
}
# These names say too little to stand for their category alone.
_VAGUE = {"stat.AP", "stat.CO", "stat.ME", "cs.SD", "cs.PF", "cs.GL"}
DISCIPLINES = {
    "computing": ("cs", "stat", "eess"),
    "mathematics": ("math",),
    "physics": (
        *("physics", "astro-ph", "cond-mat", "quant-ph", "gr-qc", "math-ph", "nlin", "nucl-ex", "nucl-th"),
        *("hep-ex", "hep-lat", "hep-ph", "hep-th"),
    ),
    "life sciences": ("q-bio", "biorxiv", "medrxiv"),
    "economics": ("econ", "q-fin"),
}


def discipline_of(category: str) -> str | None:
    archive = category.partition(".")[0]
    return next((name for name, archives in DISCIPLINES.items() if archive in archives), None)


def describe_categories(categories: tuple[str, ...]) -> str:
    """Name the categories, as in "Robotics (cs.RO)", or "physics" for all of its archives."""
    if discipline := next((name for name, archives in DISCIPLINES.items() if archives == categories), None):
        return discipline
    return f"{'; '.join(dict.fromkeys(map(field_name, categories)))} ({', '.join(categories)})"


def field_name(category: str) -> str:
    """Return a category's name, such as "Robotics" for cs.RO. It is empty if the category has none."""
    server, _, subject = category.partition(".")
    if server in ("biorxiv", "medrxiv"):
        return subject.replace("_", " ").capitalize()
    return _names().get(category, "")


def category_with_code(text: str) -> str | None:
    """Return arXiv's spelling of a code such as "cs.CL" or "hep-th", which may be typed in any case."""
    return _codes().get(text.strip().lower())


def nearest_code(text: str, others: Iterable[str] = ()) -> str | None:
    """Return the code that is spelled most like the text, among arXiv's and the others, if any is close."""
    codes = {code.lower(): code for code in others} | _codes()
    return next((codes[key] for key in get_close_matches(text.lower(), codes, n=1)), None)


def is_mistyped_code(text: str) -> bool:
    """Tell whether the text begins as a category's code does, and goes on as none: "cs.XY", "hep-ht"."""
    beginning = text.lower()[: text.find("." if "." in text else "-") + 1]
    return not category_with_code(text) and any(code.startswith(beginning) for code in _codes())


def categories_named(text: str) -> tuple[str, ...]:
    """Return the categories of a field that is given by its code, or by a name such as "condensed matter"."""
    if code := category_with_code(text):
        return (code,)
    key = _key(text)
    return tuple(_by_name().get(key) or _by_name().get(key.removesuffix(" physic"), ()))


@cache
def _names() -> dict[str, str]:
    return tomllib.loads(Path(__file__).with_name("arxiv_fields.toml").read_text(encoding="utf-8"))


@cache
def _codes() -> dict[str, str]:
    return {code.lower(): code for code in _names()}


@cache
def _by_name() -> dict[str, list[str]]:
    codes = defaultdict(list)
    for code, name in _names().items():
        if code not in _VAGUE:
            codes[_key(name)].append(code)
    return codes | {_key(name): own for name, own in _OTHER_NAMES.items()}


def _key(name: str) -> str:
    return " ".join(word for word in words_of(name) if word not in ("and", "of", "the"))
