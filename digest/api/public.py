"""The catalogue, for anyone. On a private site the door asks for a reader first."""

from datetime import date
from typing import Annotated, Any

from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.debug import sensitive_variables
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from accounts.validation import clean_line
from digest.api.guards import PROBLEMS
from digest.api.shapes import Paged, PageNumber, PaperOut, PapersOut, TopicId, TopicOut, paged
from digest.editions.known_papers import known_to
from digest.papers import search as searching
from digest.papers.catalogue import papers_in_order
from digest.papers.configured_sources import offered_topics
from digest.papers.identity import paper_with_id
from digest.papers.listings import Order, Span, list_papers
from digest.papers.looking_up import NoPaperError
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search_filters import MAX_FILTER, FilterError, Filters, read_filters
from digest.ranking.drafts import MAX_DRAFT
from digest.recommend.readings import read_search
from digest.recommend.related_work import read_draft, related_to, sentences_closest_to
from digest.web.any_paper import paper_asked_for, reader_asking, status_of
from digest.web.limits import costly

router = Router(tags=["papers"])


class FiltersIn(Schema):
    since: str = Field("", max_length=MAX_FILTER, description="A year, a month or a day: 2025, 2025-03 or 2025-03-14.")
    until: str = Field("", max_length=MAX_FILTER, description="The same. Its last day counts.")
    field: str = Field("", max_length=MAX_FILTER, description="A topic's name or field, or a code such as cs.CL.")
    with_code: bool = False

    def read(self) -> Filters:
        try:
            return read_filters(self.since, self.until, self.field, self.with_code)
        except FilterError as error:
            raise HttpError(422, f"{error.name}: {error}") from None


class RelatedIn(FiltersIn):
    # A misspelt filter must not pass for none.
    model_config = {"extra": "forbid", "coerce_numbers_to_str": True}

    # Spare spaces and TeX do not count against a draft's limit.
    text: str = Field(max_length=2 * MAX_DRAFT, description=f"An abstract, of up to {MAX_DRAFT:,} characters.")


class RelatedOut(Schema):
    paper: PaperOut
    sentence: str = Field(description="The paper's sentence that is closest to the text.")
    closeness: float = Field(description="Up to 1, as a watch on a draft measures it.")


def stored_paper(paper_id: str) -> Paper:
    paper = paper_with_id(clean_line(paper_id), shown_papers())
    if paper is None:
        raise Http404
    return paper


def any_paper(request: HttpRequest, paper_id: str) -> Paper:
    return paper_asked_for(request, clean_line(paper_id))


@router.get("/papers", response={200: PapersOut, **PROBLEMS})
def papers(
    request: HttpRequest,
    day: date | None = None,
    by: Span = Span.DAY,
    topic: TopicId = None,
    page: PageNumber = 1,
) -> dict[str, Any]:
    """The papers of a day, a week or a month, newest first.

    The span is the one around the latest day with papers, up to `day`.
    """
    return _listing(day, by, Order.NEWEST, topic, page)


@router.get("/trending", response={200: PapersOut, **PROBLEMS})
def trending(
    request: HttpRequest,
    day: date | None = None,
    by: Span = Span.WEEK,
    topic: TopicId = None,
    page: PageNumber = 1,
) -> dict[str, Any]:
    """The papers of a day, a week or a month, ranked by upvotes, this site's readers and citations.

    The span is the one around the latest day with papers, up to `day`.
    """
    return _listing(day, by, Order.TRENDING, topic, page)


@router.get("/papers/{path:paper_id}", response={200: PaperOut, **PROBLEMS})
def paper(request: HttpRequest, paper_id: str) -> Paper:
    """One paper. With a token, one that the site lacks is looked up by its arXiv id, DOI or PubMed id."""
    return any_paper(request, paper_id)


@router.get("/search", response={200: Paged[PaperOut], **PROBLEMS})
def search(
    request: HttpRequest,
    q: Query[Annotated[str, Field(max_length=searching.MAX_QUERY)]],
    filters: Query[FiltersIn],
    exact: bool = False,
    page: PageNumber = 1,
) -> dict[str, Any]:
    """Search for papers by subject, title, author or id.

    With `exact`, only papers that have those very words are found, newest first. With a token, an id that the site
    lacks is looked up, and a title also finds an unlisted paper that the reader has kept or been sent. The filters
    narrow any search but one for an id.
    """
    query = searching.Query(clean_line(q))
    known = known_to(reader_asking(request))
    with costly(request, "search"):
        found = searching.search(query, exact, read_search, known=known, filters=filters.read())
    ids = found.ids
    named = None if ids and query.is_an_id else paper_with_id(query.text, shown_papers())
    if query.is_an_id and not (named or ids):
        try:
            named = paper_asked_for(request, query.text)
        except NoPaperError as error:
            # A search that finds nothing is no error.
            if status_of(error) != 404:
                raise
    if found.refusal and not (named or ids):
        raise HttpError(422, found.refusal)
    return paged([named.pk] if named else ids, page, papers_in_order)


@router.post("/related", response={200: Paged[RelatedOut], **PROBLEMS})
@sensitive_variables()
def related(request: HttpRequest, asked: RelatedIn, page: PageNumber = 1) -> dict[str, Any]:
    """The papers of the whole catalogue that are closest to an abstract, each with its closest sentence.

    It is a POST so that the text is in no address. Nothing is stored or changed, so it needs no token that may write.
    """
    if request.GET.keys() & FiltersIn.model_fields.keys():
        raise HttpError(422, "Give the filters in the body, beside the text.")
    filters = asked.read()
    with costly(request, "search"):
        draft = read_draft(asked.text)
        found = related_to(draft, filters)
        answer = paged(list(found.closeness), page, papers_in_order)
        sentences = sentences_closest_to(draft, answer["items"])
    items = [
        {"paper": paper, "sentence": sentences[paper.pk], "closeness": round(found.closeness[paper.pk], 3)}
        for paper in answer["items"]
    ]
    return answer | {"items": items}


@router.get("/topics", response={200: Paged[TopicOut], **PROBLEMS})
def topics(request: HttpRequest, page: PageNumber = 1) -> dict[str, Any]:
    return paged(offered_topics(), page)


def _listing(day: date | None, span: Span, order: Order, topic_id: int | None, page: int) -> dict[str, Any]:
    topic = get_object_or_404(offered_topics(), pk=topic_id) if topic_id else None
    listing = list_papers(day, span, order, topic, str(page))
    if listing is None:
        return paged([], page) | {"first_day": None, "last_day": None, "has_trend": False}
    is_there = listing.page.number == page
    return {
        "count": listing.page.paginator.count,
        "next_page": page + 1 if is_there and listing.page.has_next() else None,
        "items": listing.papers if is_there else [],
        "first_day": listing.first,
        "last_day": listing.last,
        "has_trend": listing.has_signal,
    }
