"""The page that says why a paper did not come."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from accounts.validation import clean_line
from digest.editions.why_not import explain
from digest.sources.identifiers import keys_in, parse_arxiv_id
from digest.sources.records import MAX_TITLE
from digest.web.limits import costly
from digest.web.pages import page
from digest.web.reader_cookie import for_reader
from digest.web.voting import votes_of


@require_safe
@for_reader
def why(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    asked = clean_line(request.GET.get("q", ""))
    with costly(request, "preview"):
        answer = explain(reader, asked) if asked else None
    arxiv_id = next(filter(parse_arxiv_id, keys_in(asked)), "")
    votes = votes_of(request, [answer.paper] if answer and answer.paper else [])
    return page(request, "my_page/why", asked=asked, answer=answer, arxiv_id=arxiv_id, votes=votes, longest=MAX_TITLE)
