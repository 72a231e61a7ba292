"""Which papers are in which topic's listing. New papers are filed as they are stored, old ones when a topic changes."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max

from accounts.models import Topic
from accounts.validation import split_list
from digest.papers.models import Filing, FilingProgress, Paper
from digest.plumbing.jobs import Job, Queue
from digest.plumbing.locks import lock
from digest.ranking.mentions import MentionIndex
from digest.sources.records import JOURNAL

BATCH = 2_000


def file_papers(papers: Sequence[Paper], topics: Sequence[Topic] | None = None) -> None:
    """The caller holds the catalogue's lock."""
    if not papers:
        return
    topics = list(Topic.objects.all()) if topics is None else topics
    index = MentionIndex([paper.document for paper in papers])
    filings = [
        Filing(topic=topic, paper=papers[row]) for topic in topics for row in rows_in_topic(topic, papers, index)
    ]
    with transaction.atomic():
        Filing.objects.filter(paper__in=papers, topic__in=topics).delete()
        Filing.objects.bulk_create(filings)


def refile_next() -> bool:
    """File a batch of stored papers under the topics that are new or were edited; False if there are none."""
    if not _unfinished():
        return False
    with lock("catalogue"):
        unfinished = _unfinished()
        highest = max((progress.next_paper for progress in unfinished), default=0)
        due = [progress for progress in unfinished if progress.next_paper == highest]
        texts = Paper.objects.only("title", "abstract", "categories")
        papers = list(texts.filter(pk__lte=highest).order_by("-pk")[:BATCH])
        file_papers(papers, [progress.topic for progress in due])
        for progress in due:
            progress.next_paper = papers[-1].pk - 1 if len(papers) == BATCH else 0
            progress.save()
    return True


def home_categories(topic: Topic) -> tuple[str, ...]:
    """Those in which every paper belongs to the topic."""
    categories, keywords = categories_and_keywords(topic)
    return () if keywords else tuple(categories)


def is_uncategorised(paper: Paper) -> bool:
    """Hugging Face and journals give no categories, so a paper known only from there is judged by its words."""
    return paper.categories in ([], [JOURNAL])


def _unfinished() -> list[FilingProgress]:
    known = {progress.topic_id: progress for progress in FilingProgress.objects.select_related("topic")}
    edited = [topic for topic in Topic.objects.all() if topic.pk not in known or known[topic.pk].rule != _rule(topic)]
    newest = Paper.objects.aggregate(newest=Max("pk", default=0))["newest"] if edited else 0
    # Never 0, so that the new rule is saved even in an empty catalogue.
    known |= {topic.pk: FilingProgress(topic=topic, rule=_rule(topic), next_paper=newest + 1) for topic in edited}
    return [progress for progress in known.values() if progress.next_paper]


def categories_and_keywords(topic: Topic) -> tuple[list[str], list[str]]:
    categories = topic.categories.replace(",", " ").replace(";", " ").split()
    keywords = [phrase.strip() for phrase in split_list(topic.keywords) if phrase.strip()]
    return categories, keywords if categories or keywords else [topic.name]


def _rule(topic: Topic) -> str:
    return repr(categories_and_keywords(topic))


def rows_in_topic(topic: Topic, papers: Sequence[Paper], index: MentionIndex) -> set[int]:
    """`index` is of those papers."""
    categories, keywords = categories_and_keywords(topic)
    in_category = set().union(*map(index.in_category, categories))
    if not keywords:
        return in_category
    with_words = set().union(*map(index.with_words, keywords))
    return {row for row in with_words if row in in_category or not categories or is_uncategorised(papers[row])}


FILING = Job(name="filing papers under topics", queue=Queue.RANK, due=_unfinished, run=lambda _: refile_next())
