"""A reader's own fields: the topics under which the papers that they ask for are listed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from math import log

from accounts.models import Subscriber
from digest.feedback.models import Followed, Vote
from digest.following.matches import list_with_matches
from digest.papers.catalogue import WEEK, recent_papers
from digest.papers.models import Filing

# So many of a row's best matches, or of the latest likes, say where it belongs.
SAMPLE = 20
# A topic that lists fewer of them than these is there by chance.
FEWEST_PAPERS = 2
LEAST_SHARE = 1 / 3


def own_topic_ids(reader: Subscriber) -> set[int] | None:
    """The topics that the reader follows, and the main topic of each other row; None while matches cannot be told.

    A reader whose list leads to no topic gets that of their latest likes.
    """
    matched, _ = list_with_matches(reader, WEEK)
    followed = {one.row.topic_id for one in matched if one.row.topic_id}
    others = [one for one in matched if one.row.kind not in (Followed.Kind.TOPIC, Followed.Kind.CITING)]
    if any(one.paper_ids is None for one in others):
        return None
    found = followed | _main_topics([(one.paper_ids or [])[:SAMPLE] for one in others])
    return found or _main_topics([_latest_likes(reader)])


def _latest_likes(reader: Subscriber) -> list[int]:
    likes = Vote.objects.filter(subscriber=reader, liked=True, paper__isnull=False)
    return list(likes.order_by("-pk").values_list("paper", flat=True)[:SAMPLE])


def _main_topics(samples: Sequence[Collection[int]]) -> set[int]:
    """For each sample of papers, the topic that lists most of them, where a narrow topic counts for more."""
    topics_of = defaultdict(list)
    filings = Filing.objects.filter(paper__in={pk for sample in samples for pk in sample})
    for paper_id, topic_id in filings.values_list("paper", "topic"):
        topics_of[paper_id].append(topic_id)
    sizes = Counter(Filing.objects.filter(paper__in=recent_papers(WEEK)).values_list("topic", flat=True))
    rarity = {topic: log(2 + sizes.total() / size) for topic, size in sizes.items()}
    main = set()
    for sample in samples:
        counts = Counter(topic for pk in sample for topic in topics_of[pk])
        least = max(FEWEST_PAPERS, LEAST_SHARE * len(sample))
        if weights := [(count * rarity.get(topic, 1), topic) for topic, count in counts.items() if count >= least]:
            main.add(max(weights)[1])
    return main
