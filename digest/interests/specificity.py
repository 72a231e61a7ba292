"""What the catalogue says of a few words: whether they are broad, stand alone, or go with some others."""

from itertools import pairwise

from digest.interests.chatter import chatter_rule, word_signs
from digest.interests.fields import categories_named
from digest.interests.phrase_counts import SET_PHRASE, content_words
from digest.interests.vocabulary import Vocabulary
from digest.text.words import stems_of, words_of

# A subject that this share of all papers mention is broad.
BROAD = 0.015
# A word that a smaller share of all papers have says enough by itself.
RARE = 0.004
SURE_ODDS = 0.3
# A smaller catalogue cannot tell what is broad or rare.
FEWEST_PAPERS = 1_000
# A word that ends a phrase in a smaller share of its papers is an adjective. It takes some papers to tell.
NOUN_ENDINGS = 0.1
FEWEST_SEEN = 20
# Two subjects go together if this share of the rarer one's papers, and more than one, also have the other.
TOGETHER = 0.05
# A subject's papers are known by so many of its rarest words.
KEY_WORDS = 2


def papers_with(text: str, vocabulary: Vocabulary) -> int:
    """Return about how many papers have the text's words in a row."""
    words = content_words(text)
    if len(words) == 1:
        return vocabulary.stems.get(" ".join(stems_of(words[0])), 0)
    return min(map(vocabulary.phrases.in_a_row, words, words[1:]), default=0)


def is_broad(text: str, vocabulary: Vocabulary) -> bool:
    is_common = vocabulary.papers >= FEWEST_PAPERS and papers_with(text, vocabulary) >= BROAD * vocabulary.papers
    return is_common or bool(categories_named(text))


def stands_alone(text: str, vocabulary: Vocabulary) -> bool:
    """Tell whether the text has a rare word of the kind that titles have, or a phrase of titles that is not broad."""
    if vocabulary.papers < FEWEST_PAPERS:
        return True
    phrases = vocabulary.phrases
    has_rare_word = any(
        papers_with(word[0], vocabulary) < RARE * vocabulary.papers and chatter_rule().odds(signs) >= SURE_ODDS
        for word, signs in word_signs(text, vocabulary)
    )
    has_phrase = any(
        phrases.in_titles(*pair) >= SET_PHRASE and phrases.in_a_row(*pair) < BROAD * vocabulary.papers
        for pair in pairwise(words_of(text))
    )
    return (has_rare_word or has_phrase) and not categories_named(text)


def togetherness(first: str, second: str, vocabulary: Vocabulary) -> float:
    """Return the share of the rarer subject's papers that also have the other. It is 0 if they do not go together."""
    keys = [_key_stems(text, vocabulary) for text in (first, second)]
    both = vocabulary.papers_with_all(keys[0] | keys[1])
    share = both / max(min(map(vocabulary.papers_with_all, keys)), 1)
    return share if both > 1 and share >= TOGETHER else 0


def is_adjective(word: str, vocabulary: Vocabulary) -> bool:
    papers = vocabulary.words.get(word, 0)
    return papers >= FEWEST_SEEN and vocabulary.phrases.endings(word) < NOUN_ENDINGS * papers


def _key_stems(text: str, vocabulary: Vocabulary) -> set[str]:
    known = [stem for stem in dict.fromkeys(stems_of(text)) if vocabulary.stems.get(stem, 0) >= SET_PHRASE]
    return set(sorted(known, key=vocabulary.weight)[-KEY_WORDS:])
