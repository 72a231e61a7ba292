"""What the API takes and gives."""

from collections.abc import Callable, Sequence
from datetime import date, datetime
from typing import Annotated, Any, Generic, Literal, TypeVar

from ninja import Field, Query, Schema

from accounts.validation import MAX_INTEREST_LENGTH, MAX_INTERESTS, MAX_MUTE_LENGTH, MAX_MUTES
from digest.feedback.models import Followed
from digest.papers.listings import PAGE_SIZE
from digest.papers.models import Paper
from digest.ranking.drafts import MAX_DRAFT
from digest.reading_list.collecting import MAX_AT_ONCE
from digest.reading_list.models import MAX_COLLECTION_NAME
from digest.reading_list.saving import MAX_NOTE
from digest.sources.pubmed_syntax import MAX_PASTED

Item = TypeVar("Item")
MAX_PAGE = 100_000
PageNumber = Annotated[int, Query(1, ge=1, le=MAX_PAGE)]
TopicId = Annotated[int | None, Query(None, ge=1, le=2**53)]
RowId = Annotated[int, Field(ge=1, le=2**53)]


class Problem(Schema):
    detail: str


class Paged(Schema, Generic[Item]):
    count: int
    next_page: int | None
    items: list[Item]


def paged(rows: Any, number: int, shape: Callable[[Sequence[Any]], Sequence[Any]] = list) -> dict[str, Any]:
    """One page of the rows, with their count and the next page's number.

    `rows` is a list or a query, and `shape` is given one page of them. A page past the end is empty.
    """
    count = len(rows) if isinstance(rows, Sequence) else rows.count()
    items = shape(list(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE]))
    return {"count": count, "next_page": number + 1 if number * PAGE_SIZE < count else None, "items": items}


class PaperOut(Schema):
    id: str = Field(description="An arXiv id, a DOI, a PubMed id such as pmid:123, or the address of its page.")
    title: str
    authors: list[str]
    abstract: str
    categories: list[str]
    published: date
    listed_on: date = Field(description="The day it was news here; the day it was published if it never was.")
    url: str
    venue: str
    doi: str
    code_url: str
    is_withdrawn: bool
    upvotes: int = Field(description="On Hugging Face.")
    admirers: int | None = Field(description="This site's readers who liked or saved it, from three up.")
    citations: int | None
    is_listed: bool = Field(description="False for a paper that was looked up by its id, and is in no listing.")

    @staticmethod
    def resolve_listed_on(paper: Paper) -> date:
        return paper.shown_day

    @staticmethod
    def resolve_id(paper: Paper) -> str:
        return paper.key


class PapersOut(Paged[PaperOut]):
    first_day: date | None
    last_day: date | None
    has_trend: bool = Field(description="False if no paper has upvotes, readers or citations to trend by.")


class TopicOut(Schema):
    id: int
    name: str
    field: str


class PickOut(Schema):
    paper: PaperOut
    reason: str
    why: str
    machine_line: str = Field("", alias="wording.machine_line", description="By a language model, if the site has one.")


class InterestsOut(Schema):
    interests: list[str]
    topics: list[int]
    mutes: list[str]


class InterestsIn(Schema):
    """A change to the reader's interests, topics or mutes. A part that is left out stays as it is."""

    interests: list[Annotated[str, Field(max_length=MAX_INTEREST_LENGTH)]] | None = Field(
        None, max_length=MAX_INTERESTS
    )
    topics: list[RowId] | None = Field(None, max_length=500)
    mutes: list[Annotated[str, Field(max_length=MAX_MUTE_LENGTH)]] | None = Field(None, max_length=MAX_MUTES)


class VoteOut(Schema):
    title: str
    paper: PaperOut | None = Field(description="Null for an uploaded paper that this site does not hold.")
    liked: bool
    is_imported: bool
    created_at: datetime


class VoteIn(Schema):
    liked: bool


class FollowedIn(Schema):
    kind: Followed.Kind
    text: str = Field(max_length=MAX_PASTED, description="For a topic, its name. NCBI sees a PubMed query.")
    amount: Followed.Amount = Followed.Amount.BEST
    without: list[str] = []
    paper_id: str | None = Field(None, max_length=500, description="A paper of the author, if not anyone of that name.")


class FollowedChange(Schema):
    """A change to a row of the reader's list. A part that is left out stays as it is."""

    amount: Followed.Amount | None = None
    without: list[str] | None = None


class FollowedOut(Schema):
    key: str
    kind: Followed.Kind
    text: str
    amount: Followed.Amount
    without: list[str]
    read_as: str = Field(description="How the text is read, where that says more than the text does.")
    last_week: int | None = Field(description="How many papers matched. Null while new papers are being read.")
    watch_id: int | None = Field(description="For a row that asks for every match, its id under /me/watches.")
    remarks: list[str] = Field(description="Doubts about the text, and why a PubMed query brings no papers just now.")


class QueryIn(Schema):
    text: str = Field(max_length=MAX_PASTED, description="A PubMed query, or the address of its results. NCBI sees it.")


class QueryTrialOut(Schema):
    query: str = Field(description="As it is sent to PubMed.")
    reading: str = Field(description="How PubMed read it.")
    remarks: list[str]
    papers_a_week: int
    most_a_week: int = Field(description="A query that gives more cannot be followed.")


WatchKind = Literal["interest", "search", "author", "draft", "citing"]


class WatchIn(Schema):
    kind: WatchKind
    text: str = Field(max_length=2 * MAX_DRAFT)
    is_same_day: bool = False


class WatchChange(Schema):
    is_same_day: bool


class WatchOut(Schema):
    id: int
    kind: WatchKind
    text: str
    is_same_day: bool
    created_at: datetime


class CatchOut(Schema):
    paper: PaperOut
    caught_at: datetime
    sentence: str = Field(
        description="For a draft, the paper's closest sentence. For citations, the cited paper's title."
    )
    printed_name: str = Field(description="For an author, the name as the paper has it, if only the initials fit.")


class SavedIn(Schema):
    """A change to a saved paper: whether it is read, and its note. A part that is left out stays as it is."""

    is_read: bool | None = None
    note: str | None = Field(None, max_length=MAX_NOTE)


class SavedOut(Schema):
    paper: PaperOut
    is_read: bool
    note: str
    saved_at: datetime


class EntryOut(Schema):
    id: str = Field(description="The paper's id, or one such as like-12 for a paper that this site does not hold.")
    title: str
    authors: list[str]
    year: int | None
    venue: str
    url: str
    paper: PaperOut | None = Field(description="Null for an imported paper that this site does not hold.")
    liked: bool | None = Field(description="Null if the reader has no vote on it. An imported paper is liked.")
    is_imported: bool
    saved_at: datetime | None
    is_read: bool | None = Field(description="Null if it is neither read nor to read.")
    note: str
    collections: list[int]


class CollectionIn(Schema):
    name: str = Field(max_length=MAX_COLLECTION_NAME)


class CollectionOut(Schema):
    id: int
    name: str
    count: int = Field(description="How many papers are in it.")
    created_at: datetime


class PapersIn(Schema):
    paper_ids: list[Annotated[str, Field(max_length=500)]] = Field(min_length=1, max_length=MAX_AT_ONCE)


class WhyOut(Schema):
    heading: str
    text: str
    paper: PaperOut | None
