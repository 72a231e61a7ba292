"""Whether words that stand side by side are one subject or several. The catalogue's counts decide."""

import re
from itertools import groupby, pairwise

from digest.interests.chatter import word_signs
from digest.interests.exclusions import QUOTED
from digest.interests.fields import categories_named
from digest.interests.grammar import TOKEN
from digest.interests.phrase_counts import SET_PHRASE, content_words
from digest.interests.specificity import is_adjective, is_vague, papers_with
from digest.interests.vocabulary import Vocabulary
from digest.text.words import stems_of, words_of

# An item of a list has no more words than this. A longer piece is a description.
LONGEST_ITEM = 3
# A word is a subject by itself if titles have it this much more often than an ordinary word, as a logarithm.
OFTEN_IN_TITLES = 0.5
# Two single words with "and" are a set phrase if this share of the papers that have the rarer word couple the two.
COUPLED_SHARE = 0.02
# So many clear subjects make a list of any sentence.
ITEMS_OF_A_LIST = 4


def is_a_list(parts: list[str], is_personal: bool, vocabulary: Vocabulary) -> bool:
    """Tell a list of subjects from the description of one, whose parts would bring papers on something else."""
    parts = [one for part in parts for one in sharing_a_noun(part, vocabulary)]
    are_short = [len(TOKEN.findall(part)) <= LONGEST_ITEM for part in parts]
    if len(parts) < 2 or all(are_short):
        return True
    if is_personal and len(parts) == 2 and all(len(content_words(part)) > LONGEST_ITEM for part in parts):
        return True
    are_clear = [
        (is_short and not is_vague(part, vocabulary)) or begins_with_a_set_phrase(part, vocabulary)
        for part, is_short in zip(parts, are_short, strict=True)
    ]
    # People who speak of themselves go on to list what they do. Other sentences mostly say what one paper must be.
    fewest = 2 if is_personal or all(are_short[:2]) else min(ITEMS_OF_A_LIST, len(parts))
    return sum(are_clear) >= fewest


def are_one(left: str, right: str, vocabulary: Vocabulary) -> bool:
    """Tell whether "A and B" is one subject. It is two unless papers couple the words, or the two share a word."""
    before, after = _runs_in(left)[-1], _runs_in(right)[0]
    if not (before and after):
        return False
    phrases = vocabulary.phrases
    coupled = phrases.coupled(before[-1], after[0])
    if categories_named(f"{left} and {right}"):
        return True
    if before[1:] and after[1:]:
        return coupled >= SET_PHRASE and min(phrases.in_a_row(*before[-2:]), phrases.in_a_row(*after[:2])) < SET_PHRASE
    if len(content_words(f"{left} {right}")) == 2:
        rarer = min(papers_with(word, vocabulary) for word in (left, right))
        return coupled >= max(SET_PHRASE, COUPLED_SHARE * rarer)
    # Papers have "galaxy evolution" for "galaxy formation and evolution". A plural shares nothing with what follows.
    shared = [phrases.in_a_row(word, after[0]) for word in before[:-1]]
    shared += [phrases.in_a_row(before[-1], word) for word in after[1:] if not left.endswith("s")]
    return max([coupled, *shared]) >= SET_PHRASE


def leans_on(word: str, neighbour: str, vocabulary: Vocabulary) -> bool:
    """Tell whether it is a word such as "design", which titles have no more than any other, beside a description."""
    if len(TOKEN.findall(neighbour)) <= LONGEST_ITEM or not is_vague(word, vocabulary):
        return False
    return all(signs["titles"] < OFTEN_IN_TITLES for _, signs in word_signs(word, vocabulary))


def run_on_parts(text: str, vocabulary: Vocabulary) -> list[str]:
    """Cut subjects that were typed with nothing between them, where no papers run the two set phrases together."""
    words = text.split()
    if not all(map(content_words, words)) or QUOTED.search(text):
        return [text]
    pairs = [(words_of(first)[-1], words_of(second)[0]) for first, second in pairwise(words)]
    phrases = vocabulary.phrases
    starts = [0]
    for place in range(1, len(pairs) - 1):
        are_set = min(phrases.in_titles(*pairs[place - 1]), phrases.in_titles(*pairs[place + 1])) >= SET_PHRASE
        are_apart = phrases.in_a_row(*pairs[place]) < SET_PHRASE and not is_adjective(pairs[place][0], vocabulary)
        if place > starts[-1] and are_set and are_apart:
            starts.append(place + 1)
    return [" ".join(words[start:end]) for start, end in pairwise([*starts, len(words)])]


def sharing_a_noun(text: str, vocabulary: Vocabulary) -> list[str]:
    """Make two subjects of "speech and music generation", if papers name each and seldom the two in one."""
    found = re.fullmatch(r"([\w-]+) (?:and|or) ([\w-]+) (\w+)", text)
    if not found or not all(map(content_words, found.groups())) or categories_named(text):
        return [text]
    first, second, noun = (content_words(word)[-1] for word in found.groups())
    phrases = vocabulary.phrases
    apart = min(phrases.in_a_row(first, noun), phrases.in_a_row(second, noun))
    if apart < max(SET_PHRASE, phrases.coupled(first, second)):
        return [text]
    return [f"{found[1]} {found[3]}", f"{found[2]} {found[3]}"]


def begins_with_a_set_phrase(text: str, vocabulary: Vocabulary) -> bool:
    first_run = next(filter(None, _runs_in(text)), [])
    return any(vocabulary.phrases.in_titles(*pair) >= SET_PHRASE for pair in pairwise(first_run))


def _runs_in(text: str) -> list[list[str]]:
    """Return the folded words of each run between function words. One is empty where the text begins or ends so."""
    runs = groupby(TOKEN.findall(text), lambda token: bool(stems_of(token)))
    return [content_words(" ".join(tokens)) if is_run else [] for is_run, tokens in runs] or [[]]
