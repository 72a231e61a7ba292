"""Drop the parts of a sentence that are about its writer, and keep those about the subject."""

import re

from digest.text.words import WORD, plain, stem_of, stems_in, stems_of

_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|me|i['’]m|i am)\b")
# What follows one of these is the subject.
_LEAD_IN = re.compile(
    r"\b(?:(?:interest(?:s|ed)?|specialis\w+|specializ\w+|lies?)(?: \w+ly)? (?:in|at|are|is|includes?)(?! \w*ly\b)"
    r"|(?:work(?:s|ing)?|focus\w*|cent(?:er|re)\w*|concentrat\w+|up|papers?|news|thesis|is|research)(?: \w+ly)?"
    r" (?:on|about|around)"
    r"|devoted to|concerned with|curious about|care about|looking (?:for|into|at)|trying to"
    r"|(?:like|want) to(?: \w+ about)?"
    r"|(?:I|we|research|work|lab|group|who)(?: \w+ly)?"
    r" (?:stud(?:y|ies)|explores?|investigates?|involves?|develops?))\b",
    re.I,
)
_WHO_I_AM = re.compile(r"^\W*(?:(?:hi|hello)\W+)?(?:I(?:['’]m| am)|we(?:['’]re| are)|as) an? [^,.;]*[,.;]", re.I)
_SENTENCE_BREAK = re.compile(r"(?<=[a-z]{2}[.!?])\s+|\s[-*•]\s+")
# Function words within a phrase, as in "theory of mind" and "difference-in-differences".
_JOINING = re.compile(r"\bof\b|(?<=-)\w+(?=-)", re.I)
_FILLER = frozenset(
    """actually advances anything appreciate approaches area areas article articles best broadly cool
    currently discussing especially etc everything explicitly field focus focused focuses general great
    hello hi ideally including interest interested interesting interests kind latest love mainly mention
    mostly new nice novel paper papers particular particularly please present presents primarily really
    recent related relates relevant research send specifically stuff thank thanks things topic topics
    various want work works""".split()
)


def subject_of(text: str) -> str:
    sentences = [_after_lead_in(sentence) for sentence in _SENTENCE_BREAK.split(text)]
    if any(sentences):
        text = " ".join(filter(None, sentences))
    clauses = [clause for clause in re.split(r"(?<=[,;:.])\s+", text) if telling_words(clause)]
    return " ".join(clauses).strip(" ,;:.") or text


def telling_words(text: str) -> list[str]:
    """Return the text's words, other than function words and those like "papers" and "recent"."""
    return [word for word in WORD.findall(text) if stem_of(word) and plain(word) not in _FILLER]


def phrases_of(text: str) -> list[tuple[str, ...]]:
    """Return the stems of each run of telling words, or of the whole text if it has none."""
    phrases: list[tuple[str, ...]] = []
    for clause in re.split(r"[,;:/.!?()]", text):
        phrases.append(())
        for word in WORD.findall(_JOINING.sub(lambda word: word[0] if stem_of(word[0]) else "", clause)):
            if stems_in(word) and plain(word) not in _FILLER:
                phrases[-1] += stems_in(word)
            else:
                phrases.append(())
    return [phrase for phrase in phrases if phrase] or [tuple(stems_of(text))]


def _after_lead_in(sentence: str) -> str:
    if not _FIRST_PERSON.search(sentence):
        return sentence
    start = 0
    # "I'd like to catch up on" has two in a row.
    while (lead_in := _LEAD_IN.search(sentence, start)) and telling_words(sentence[lead_in.end() :]):
        if start and len(telling_words(sentence[start : lead_in.start()])) > 1:
            break
        start = lead_in.end()
    return (sentence[start:] if start else _WHO_I_AM.sub("", sentence)).strip(" :")
