"""The form that adds to Following, and the trial of what it would have matched."""

from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, QueryDict

from accounts.models import Subscriber
from accounts.validation import MAX_TYPED_INTERESTS, clean_interests
from digest.feedback.followed_authors import namesakes_of
from digest.feedback.models import Followed
from digest.following.matches import Matched, try_rows
from digest.following.never_show import entries_in
from digest.following.typed_rows import MAX_TEXT, unsaved_row
from digest.interests.splitting import split_interests
from digest.papers.authors import author_on
from digest.papers.catalogue import WEEK, papers_in_order
from digest.papers.identity import paper_with_id
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.sources.identifiers import MAX_ID
from digest.watches.matching import unsaved_catch
from digest.watches.models import Catch
from digest.web.limits import SLOW_DOWN, charging_for_time, is_over_limit
from digest.web.voting import votes_of

Kind = Followed.Kind
Amount = Followed.Amount
EXAMPLES_SHOWN = 10
NAMESAKES_SHOWN = 12
ANYONE = "anyone"


@dataclass(frozen=True)
class Trial:
    matched: list[Matched]
    period: str
    examples: list[Catch]
    # The papers of each person who bears a common name.
    namesakes: list[list[Paper]]
    more_namesakes: int


class NewRows:
    amounts = Amount

    def __init__(self, reader: Subscriber, given: QueryDict, usual_amount: Amount) -> None:
        self.reader = reader
        self.kind = given.get("kind", Kind.INTEREST)
        self.text = given.get("text", "")
        self.topic = given.get("topic", "")
        self.without = given.get("without", "")
        # The key of one paper of the author who is meant, or ANYONE.
        self.namesake = given.get("namesake", "")[:MAX_ID]
        self.amount = given.get("amount", Amount.SAME_DAY if "same_day" in given else usual_amount)
        # The form that watches had sends no amount, and means one row by its text.
        self.may_be_a_list = "amount" in given

    def rows(self) -> list[Followed]:
        """The unsaved rows that the form describes.

        Subjects are split as in the sign-up box. Raises ValidationError.
        """
        texts = [self.topic or self.text if self.kind == Kind.TOPIC else self.text]
        if self.kind == Kind.INTEREST and self.may_be_a_list and len(self.text) <= MAX_TYPED_INTERESTS:
            texts = clean_interests(split_interests(self.text)) or texts
        paper = paper_with_id(self.namesake, shown_papers()) if self.namesake not in ("", ANYONE) else None
        # The choice may be left over from another name.
        paper = paper if paper and self.kind == Kind.AUTHOR and author_on(paper, self.text[:MAX_TEXT]) else None
        return [
            unsaved_row(self.reader, self.kind, text, self.amount, entries_in(self.without), paper) for text in texts
        ]

    def trial(self, request: HttpRequest) -> dict[str, Any]:
        """The page's part that shows what the rows would have matched. Raises ValidationError."""
        if is_over_limit(request, "preview"):
            raise ValidationError(SLOW_DOWN)
        with charging_for_time(request, "preview"):
            rows = self.rows()
            matched, period = try_rows(self.reader, rows)
            each = max(1, EXAMPLES_SHOWN // len(rows))
            shown = {pk: one.row for one in matched for pk in (one.paper_ids or [])[:each]}
            papers = papers_in_order(list(shown))
            examples = [unsaved_catch(shown[paper.pk], paper) for paper in papers]
            namesakes = namesakes_of(rows[0].text) if self.kind == Kind.AUTHOR else []
        when = "Last week" if period == WEEK else "In the last four weeks"
        trial = Trial(matched, when, examples, namesakes[:NAMESAKES_SHOWN], len(namesakes[NAMESAKES_SHOWN:]))
        return {"trial": trial, "votes": votes_of(request, papers)}
