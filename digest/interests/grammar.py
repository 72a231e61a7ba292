"""The little English grammar that reading needs: pronouns, filler, and what tells a sentence from a list."""

import re
from collections.abc import Iterator

from digest.interests.phrase_counts import NEGATIONS
from digest.text.words import WORD, plain, stem_of, stems_in, stems_of

# A word with its hyphens, or all that is in quotation marks.
TOKEN = re.compile(r'["“„][^"“”„]+["”“]|[^\W_]+(?:[-‐‑–/.&^\'’][^\W_]+)*[+#*]{0,2}')
_PERSON = re.compile(r"(?:i|we|he|she|you|they)(?:['’]\w+)?|im|my|our|your|his|her|me")
# All its words are about the subject.
QUESTION = re.compile(r"(?:how|why|what|whether) (?!I )", re.I)
_POSSESSIVES = frozenset("my our your his her".split())
_OF_A_SENTENCE = frozenset("is are am be was were has have that which these this how why what whether".split())
# In "type I supernovae" and "H I gas", it is a number.
_NUMERAL = re.compile(r"\b(?:(?i:type|class|phase|complex|population)|[A-Z][a-gj-z]?(?<!So)) I\b")
_I_AM_A = re.compile(r"\b(?:I(?:['’]?m| am)|we(?:['’]re| are)|^as)(?: not)? an? $", re.I)
_ENDS_A_ROLE = re.compile(r"(?:(?:er|or|ist|ian|ent|doc|ate|ow) \w+ing|studying \S+)$")
_LEADING_TO_A_SUBJECT = ("on", "in", "of", "about", "into", "who", "with")
# Function words within a phrase, as in "theory of mind" and "difference-in-differences".
_JOINING = re.compile(r"\bof\b|(?<=-)\w+(?=-)", re.I)
_FILLER = frozenset(
    """actually advances anything appreciate approaches area areas article articles best broadly cool
    curious currently discussing especially etc everything explicitly field fields focus focused focuses general great
    hello hi ideally include includes including interest interested interesting interests keyword keywords
    keen kind kinda latest love mainly maybe mention mostly new nice novel paper papers particular particularly
    passionate perhaps please pls possibly present presents primarily probably really recent related relates relevant
    research send specifically stuff thank thanks thing things topic topics various want work works""".split()
)


def is_prose(text: str) -> bool:
    """Tell a sentence from a list or the name of a subject, whose every word is meant."""
    tokens = TOKEN.findall(_NUMERAL.sub("numeral", re.sub(r"\([^()]*\)", " ", text)))
    # A title or an acronym has capitals where a sentence has none.
    words = [token.lower() for place, token in enumerate(tokens) if not place or token.islower() or is_person(token)]
    linking = sum(not stem_of(word) and word not in ("and", "or", *NEGATIONS) for word in words)
    has_grammar = any(map(is_person, tokens)) or not _OF_A_SENTENCE.isdisjoint(words)
    return has_grammar or (linking >= 2 and len(tokens) >= 8 and 7 * linking >= len(tokens))


def is_person(word: str) -> bool:
    return bool(_PERSON.fullmatch(word.lower())) and (word == "I" or not word.isupper())


def is_adverb(word: str) -> bool:
    return bool(re.search(r"(?:[ac]l|[^bp]e|i|[dgkrst])ly$", word)) and word.lower() not in ("family", "early")


def telling_words(text: str) -> list[str]:
    """Return the text's words, other than function words and those like "papers" and "recent"."""
    return [word for word in WORD.findall(text) if stem_of(word) and (word.isupper() or plain(word) not in _FILLER)]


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


def of_the_writer(tokens: list[re.Match[str]]) -> Iterator[bool]:
    """Tell for each word whether it is about the writer: "I *study*", "our *lab covers*", "I am a *postdoc*"."""
    to_come = 0
    is_role = is_at = is_verb = is_owned = False
    for token in tokens:
        word = token[0].lower()
        is_telling = bool(stems_of(token[0])) and not is_person(token[0])
        before = token.string[max(token.start() - 20, 0) : token.start()]
        # In "a postdoc at ETH in Zurich", all that follows "at" is still the role.
        is_at = is_role and (is_at or word == "at")
        is_of_a_place = is_at and word in ("in", "of") and token.string[token.end() + 1 :][:1].isupper()
        has_ended = (word in _LEADING_TO_A_SUBJECT and not is_of_a_place) or bool(_ENDS_A_ROLE.search(before + word))
        is_role = (is_role and not has_ended) or bool(_I_AM_A.search(before))
        was_verb, is_verb = is_verb, to_come > 0
        yield is_role or is_verb
        if is_person(token[0]):
            is_owned = word in _POSSESSIVES
            to_come = 2 if is_owned else word != "me"
        elif is_owned and word in ("is", "are", "was", "include", "includes"):
            to_come = 0
        elif word == "to" and was_verb:
            to_come = 1
        elif word in ("like", "do", *_LEADING_TO_A_SUBJECT):
            to_come = 0
        elif is_telling and not is_adverb(word):
            # In "my research interests lie", the verb is still to come.
            to_come = min(to_come, 1) if is_owned and not telling_words(word) else max(to_come - 1, 0)
