"""The form that adds to Following, and the trial of what it would have matched."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest, QueryDict

from accounts.models import Subscriber
from accounts.validation import MAX_INTEREST_LENGTH, MAX_TYPED_INTERESTS, clean_interests
from digest.feedback.followed_authors import namesakes_of
from digest.feedback.models import Followed
from digest.following.editing import count_over_limit
from digest.following.matches import Matched, try_rows
from digest.following.never_show import entries_in
from digest.following.pubmed_rows import readers_trial
from digest.following.sheet_notes import MOST_COUNTED
from digest.following.typed_rows import MAX_TEXT, clean_without, longest_text, unsaved_row
from digest.papers.authors import author_on
from digest.papers.catalogue import WEEK, papers_in_order
from digest.papers.identity import paper_with_id
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.pubmed_trial import QueryTrial
from digest.recommend import reader_profiles
from digest.recommend.readings import site_parser
from digest.sources.identifiers import MAX_ID
from digest.watches.matching import unsaved_catch
from digest.watches.models import Catch
from digest.web.limits import SLOW_DOWN, charging_for_time, is_over_limit
from digest.web.sheets import ShownSheet, notes_on, sent_sheet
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
        self.collection = given.get("collection", "")
        self.without = given.get("without", "")
        # The key of one paper of the author who is meant, or ANYONE.
        self.namesake = given.get("namesake", "")[:MAX_ID]
        self.amount = given.get("amount", Amount.SAME_DAY if "same_day" in given else usual_amount)
        # The form that watches had sends no amount, and means one row by its text.
        self.may_be_a_list = "amount" in given
        # Under another kind the box holds no subjects, and the sheet's rows only wait for the reader to come back.
        self.sheet = sent_sheet(given, self.text if self.kind == Kind.INTEREST else "")
        self.is_from_sheet = self.sheet is not None and self.kind == Kind.INTEREST
        # It is shown even if the query is then refused.
        self.query_trial: QueryTrial | None = None

    @property
    def is_seen(self) -> bool:
        """Whether the reader has seen the rows that would be added, or is a program that does not ask to."""
        return not (self.sheet and self.is_from_sheet) or self.sheet.is_seen

    def exclusions(self) -> list[str]:
        """The sheet's rows that only leave something out."""
        if not (self.sheet and self.is_from_sheet):
            return []
        parser = site_parser()
        return [text for text in self.sheet.texts if parser.read_quickly(text[:MAX_INTEREST_LENGTH]).is_exclusion]

    def shown_sheet(self, request: HttpRequest, is_whole_page: bool) -> ShownSheet | None:
        if self.sheet is None:
            return None
        sheet = self.sheet.settled() if is_whole_page else self.sheet
        without: list[str] = []
        # It may be half typed. It is refused by name when the rows are added.
        with suppress(ValidationError):
            without = clean_without(entries_in(self.without))
        [profile] = reader_profiles([self.reader], [date.min])
        may_count = bool(sheet.texts) and not is_over_limit(request, "preview")
        notes = notes_on(request, sheet, profile, may_count, without)
        exclusions = [text for text in sheet.texts if notes[text].is_exclusion]
        subjects = [text for text in sheet.texts if text not in exclusions]
        too_many = count_over_limit(self.reader, subjects, exclusions, is_every=self.amount != Amount.BEST)
        return ShownSheet(sheet, notes, too_many, longest_text(Kind.INTEREST, self.amount))

    def rows(self) -> list[Followed]:
        """The unsaved rows that the form describes, apart from its exclusions. Raises ValidationError."""
        paper = paper_with_id(self.namesake, shown_papers()) if self.namesake not in ("", ANYONE) else None
        # The choice may be left over from another name.
        paper = paper if paper and self.kind == Kind.AUTHOR and author_on(paper, self.text[:MAX_TEXT]) else None
        without = entries_in(self.without)
        if self.kind == Kind.PUBMED:
            self.query_trial = readers_trial(self.reader, self.text)
        return [unsaved_row(self.reader, self.kind, text, self.amount, without, paper) for text in self._texts()]

    def _texts(self) -> list[str]:
        if self.sheet and self.is_from_sheet:
            if self.sheet.problem or not self.sheet.texts:
                raise ValidationError(self.sheet.problem or "Say what to follow.")
            if len(self.sheet.texts) > MOST_COUNTED:
                raise ValidationError(f"Add {MOST_COUNTED} rows at most at a time.")
            exclusions = self.exclusions()
            return [text for text in self.sheet.texts if text not in exclusions]
        if self.kind == Kind.INTEREST and self.may_be_a_list and len(self.text) <= MAX_TYPED_INTERESTS:
            return clean_interests(site_parser().interests_in(self.text)) or [self.text]
        chosen: dict[str, str] = {Kind.TOPIC: self.topic, Kind.COLLECTION: self.collection}
        return [chosen.get(self.kind) or self.text]

    def trial(self, request: HttpRequest) -> dict[str, Any]:
        """The page's part that shows what the rows would have matched. Raises ValidationError."""
        if self.kind == Kind.PUBMED:
            self.rows()
            return {}
        if is_over_limit(request, "preview"):
            raise ValidationError(SLOW_DOWN)
        with charging_for_time(request, "preview"):
            if not (rows := self.rows()):
                return {}
            matched, period = try_rows(self.reader, rows)
            each = max(1, EXAMPLES_SHOWN // len(rows))
            shown = {pk: one.row for one in matched for pk in (one.paper_ids or [])[:each]}
            papers = papers_in_order(list(shown))
            examples = [unsaved_catch(shown[paper.pk], paper) for paper in papers]
            namesakes = namesakes_of(rows[0].text) if self.kind == Kind.AUTHOR else []
        when = "Last week" if period == WEEK else "In the last four weeks"
        trial = Trial(matched, when, examples, namesakes[:NAMESAKES_SHOWN], len(namesakes[NAMESAKES_SHOWN:]))
        return {"trial": trial, "votes": votes_of(request, papers)}
