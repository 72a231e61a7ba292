"""The released questions about categories, which a topic's query now answers."""

from accounts.models import Topic
from digest.matching.paper_index import category_keys
from digest.papers.models import Paper
from digest.papers.topic_index import categories_and_keywords
from digest.text.queries import UNCATEGORISED


def home_categories(topic: Topic) -> tuple[str, ...]:
    """The categories in which every paper belongs to the topic."""
    categories, keywords = categories_and_keywords(topic)
    return () if keywords else tuple(categories)


def is_uncategorised(paper: Paper) -> bool:
    return UNCATEGORISED.key in category_keys(paper.document)
