"""All the unattended work. Each job is declared beside its code."""

from digest.backup.daily import BACKING_UP
from digest.editions.alerts import QUEUEING_ALERTS
from digest.editions.asking_again import ASKING_AFTER_LIKED_PAPERS
from digest.editions.composing import COMPOSING
from digest.full_text.looking_ahead import LOOKING_AHEAD
from digest.full_text.reading import READING_PAPERS
from digest.jobs.mailing import SENDING
from digest.jobs.model_questions import PLANNING_QUESTIONS
from digest.jobs.retention import DELETING_OLD_ROWS
from digest.jobs.upkeep import UPKEEP
from digest.jobs.warming_up import WARMING_UP
from digest.labs.posting import PICKING_FOR_CHATS, POSTING
from digest.language_model.grading import GRADING_CANDIDATES
from digest.language_model.writing import WRITING_LINES
from digest.library.reading_uploads import READING_UPLOADS
from digest.library.zotero import SYNCING
from digest.outbox.bounces.imap_mailbox import READING_BOUNCES
from digest.papers.embedding import EMBEDDING
from digest.papers.fetching import FETCHING
from digest.papers.topic_index import FILING
from digest.papers.word_index import INDEXING
from digest.plumbing.jobs import Job
from digest.reading_list.upkeep import KEEPING_UP_LISTS
from digest.trends.citation_counts import COUNTING_CITATIONS
from digest.trends.renown import UPDATING_TRENDS
from digest.watches.catching import CHECKING
from digest.watches.citers import ASKING_FOR_CITERS
from digest.watches.pubmed_watches import ASKING_PUBMED
from digest.watches.read_citers import CATCHING_CITERS

JOBS: tuple[Job, ...] = (
    # These share the ranking worker's one thread. Each gets a turn only when those before it have nothing to do.
    # A digest waits for its own reader's watches, so that it holds their catches, but not for anyone else's.
    COMPOSING,
    EMBEDDING,
    PICKING_FOR_CHATS,
    FILING,
    CHECKING,
    QUEUEING_ALERTS,
    INDEXING,
    PLANNING_QUESTIONS,
    LOOKING_AHEAD,
    # This is all that a mail worker does.
    SENDING,
    # These have threads of their own, so their order does not matter.
    *FETCHING,
    ASKING_AFTER_LIKED_PAPERS,
    READING_PAPERS,
    GRADING_CANDIDATES,
    WRITING_LINES,
    READING_UPLOADS,
    READING_BOUNCES,
    POSTING,
    SYNCING,
    ASKING_FOR_CITERS,
    CATCHING_CITERS,
    ASKING_PUBMED,
    COUNTING_CITATIONS,
    UPDATING_TRENDS,
    KEEPING_UP_LISTS,
    UPKEEP,
    DELETING_OLD_ROWS,
    BACKING_UP,
    WARMING_UP,
)
