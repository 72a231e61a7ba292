"""A reading in words, for the reader to check."""

from digest.interests.fields import describe_categories
from digest.interests.reading import Reading, Term


def describe(reading: Reading) -> list[str]:
    """Return the reading in words, such as ["Read as: reinforcement learning", "without: LLMs"]."""
    without = ", ".join(term.text or describe_categories(term.categories) for term in reading.without)
    if reading.is_exclusion:
        return [f"Left out of everything: {without}" if without else "Left out of your other interests"]
    wanted = f"Read as: {_in_words(reading.wanted)}" if reading.wanted != Term() else "Not understood"
    return [wanted, f"without: {without}"] if without else [wanted]


def remarks_on(reading: Reading, can_translate: bool) -> list[str]:
    """Say what was done to the reader's words, and how they can put it right."""
    remarks = []
    if reading.changes:
        changes = ", ".join(f"“{typed}” as “{read}”" for typed, read in reading.changes)
        remarks.append(f"We read {changes}. Put words in quotation marks to have them taken as typed.")
    if reading.unread:
        unread = ", ".join(f"“{text}”" for text in reading.unread)
        remarks.append(
            f"We could not translate {unread}. If it is in another language, please write it in English."
            if can_translate
            else f"This site reads only English, and {unread} seems not to be. Please write it in English."
        )
    remarks += [f"“{code}” is no arXiv category. Codes look like cs.CL or hep-th." for code in reading.unknown_codes]
    return remarks


def _in_words(term: Term) -> str:
    if not term.text:
        return f"the field {describe_categories(term.categories)}"
    return f"{term.spelled_out}, in {describe_categories(term.categories)}" if term.categories else term.spelled_out
