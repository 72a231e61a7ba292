"""The row that follows a search. It has the search's own text, and is read as the search was."""

from django.core.exceptions import ValidationError

from digest.feedback.models import Followed
from digest.following.typed_rows import clean_search
from digest.papers.search import Found, Query
from digest.recommend.readings import site_parser


def row_for_search(query: Query, exact: bool, found: Found) -> Followed | None:
    """An unsaved row of exact words, or a subject. None for an id, a name, or a search that only excludes."""
    if not query.words or query.is_an_id or found.is_author or found.refusal:
        return None
    if exact or query.has_operators:
        try:
            return Followed(kind=Followed.Kind.SEARCH, text=clean_search(query.text))
        except ValidationError:
            return None
    # A title is searched as it is typed, and so has no reading yet.
    reading = found.reading or site_parser().read_quickly(query.text)
    return None if reading.is_exclusion else Followed(kind=Followed.Kind.INTEREST, text=query.text)
