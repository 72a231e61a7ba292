"""What the catalogue says of a few words: whether they are broad or vague, and whether one can stand as a noun."""

from digest.interests.fields import categories_named
from digest.interests.phrase_counts import content_words
from digest.interests.vocabulary import Vocabulary
from digest.text.words import stem_of

# A subject is broad if this share of all papers mention it, and a single word is vague from the second.
BROAD = 0.015
VAGUE = 0.004
# A smaller catalogue cannot tell what is broad or vague, and a word in fewer papers shows nothing of its use.
FEWEST_PAPERS = 1_000
FEWEST_SEEN = 20
# A word that ends a phrase in a smaller share of its papers is an adjective.
NOUN_ENDINGS = 0.1


def papers_with(text: str, vocabulary: Vocabulary) -> int:
    """Return about how many papers have the text's words in a row."""
    words = content_words(text)
    if len(words) == 1:
        return vocabulary.stems.get(stem_of(words[0]), 0)
    return min(map(vocabulary.phrases.in_a_row, words, words[1:]), default=0)


def is_broad(text: str, vocabulary: Vocabulary) -> bool:
    is_common = vocabulary.papers >= FEWEST_PAPERS and papers_with(text, vocabulary) >= BROAD * vocabulary.papers
    return is_common or bool(categories_named(text))


def is_vague(text: str, vocabulary: Vocabulary) -> bool:
    """Tell whether the text is a single word that may mean many things. It may, unless the catalogue shows it rare."""
    if len(content_words(text)) != 1 or text.isupper() or categories_named(text):
        return False
    return vocabulary.papers < FEWEST_PAPERS or papers_with(text, vocabulary) >= VAGUE * vocabulary.papers


def is_adjective(word: str, vocabulary: Vocabulary) -> bool:
    papers = vocabulary.words.get(word, 0)
    return papers >= FEWEST_SEEN and vocabulary.phrases.endings(word) < NOUN_ENDINGS * papers
