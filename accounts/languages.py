"""The languages in which a reader can ask for a machine-written line on each pick."""

from django.conf.locale import LANG_INFO
from django.core.exceptions import ValidationError

# The site's language detector knows each, and so can tell that a line is in it.
LANGUAGES = [
    *"ar bn cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi".split(),
    *("zh-hans", "zh-hant"),
]


def english_name(language: str) -> str:
    return str(LANG_INFO[language]["name"])


def direction_of(language: str) -> str:
    return "rtl" if LANG_INFO[language]["bidi"] else "ltr"


def language_choices() -> list[tuple[str, str]]:
    return [(language, _label(language)) for language in sorted(LANGUAGES, key=english_name)]


def _label(language: str) -> str:
    name, own_name = english_name(language), LANG_INFO[language]["name_local"]
    return name if name == own_name else f"{name} ({own_name})"


def clean_language(text: str) -> str:
    """The code of a language that is given by its code or its name. Raises ValidationError."""
    for language in LANGUAGES:
        if text.casefold() in (language, english_name(language).casefold(), LANG_INFO[language]["name_local"].lower()):
            return language
    raise ValidationError(f"“{text[:40]}” is not a language of the site's. Write it like de or German.")
