"""A lab's shortlist: when each paper is read, who presents it, and whether it has been discussed."""

from datetime import date, timedelta
from typing import Any, NamedTuple

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.dateparse import parse_date

from accounts.schedule import Schedule
from digest.labs.models import Lab, Shortlisted
from digest.papers.pinned_and_hidden import hidden_ids
from digest.plumbing.merging import merged
from digest.rendering.wording import short_date

# Papers that are still to come, and those together with the past and discussed ones.
MAX_SHORTLIST = 50
MAX_WITH_PAST = 2_000
DAYS_BACK = 365
DAYS_AHEAD = 730
TAKEN_OFF = "That paper is no longer on the shortlist."


class Plan(NamedTuple):
    """What the members have said of a paper on the shortlist."""

    meets_on: date | None = None
    presenter_id: int | None = None
    is_discussed: bool = False


NO_PLAN = Plan()


class UnseenPlanError(Exception):
    """Taking the paper off would lose a plan that the member was not shown."""


def plan_of(entry: Shortlisted) -> Plan:
    return Plan(entry.meets_on, entry.presenter_id, entry.is_discussed)


def today_for(schedule: Schedule) -> date:
    return timezone.now().astimezone(schedule.zone).date()


def shortlist_of(lab: Lab) -> QuerySet[Shortlisted]:
    entries = lab.shortlist.exclude(paper__in=hidden_ids())
    return entries.select_related("paper", "presenter__subscriber").defer("paper__vector")


def coming_entries(lab: Lab, today: date) -> QuerySet[Shortlisted]:
    """Those that are neither past nor discussed: the soonest first, and the undated last."""
    return shortlist_of(lab).exclude(_is_over(today)).order_by(F("meets_on").asc(nulls_last=True), "pk")


def past_entries(lab: Lab, today: date) -> QuerySet[Shortlisted]:
    """Those that are past or discussed, the latest first."""
    return shortlist_of(lab).filter(_is_over(today)).order_by(F("meets_on").desc(nulls_last=True), "-pk")


def allowed_days(lab: Lab) -> tuple[date, date]:
    today = today_for(lab.schedule)
    return today - timedelta(days=DAYS_BACK), today + timedelta(days=DAYS_AHEAD)


def read_day(text: str) -> date | None:
    """The day that a form's field gives; None if it is empty. Raises ValidationError."""
    if not (text := text.strip()):
        return None
    try:
        day = parse_date(text)
    except ValueError:
        day = None
    if day is None:
        advice = f"Give the year, month and day, as in {timezone.now().date()}."
        raise ValidationError(f"“{text[:40]}” is not a date. {advice}")
    return day


@transaction.atomic
def put_on(lab: Lab, paper_id: int, **parts: Any) -> Shortlisted:
    """Put the paper on the shortlist unless it is there, and set those parts of its plan. Raises ValidationError."""
    entry = _locked_entry(lab, paper_id) or Shortlisted(lab=lab, paper_id=paper_id)
    return _save(lab, entry, plan_of(entry)._replace(**parts))


@transaction.atomic
def change_plan(lab: Lab, paper_id: int, began: Plan, wanted: Plan) -> Shortlisted:
    """Save what a form changed from the plan that it began with. Raises ValidationError."""
    if (entry := _locked_entry(lab, paper_id)) is None:
        raise ValidationError(TAKEN_OFF)
    return _save(lab, entry, Plan(*map(merged, plan_of(entry), began, wanted)))


@transaction.atomic
def take_off(lab: Lab, paper_id: int, seen: Plan = NO_PLAN) -> None:
    """Take the paper off the shortlist. Raises UnseenPlanError if it has a plan other than the one that was seen."""
    if entry := _locked_entry(lab, paper_id):
        if plan_of(entry) not in (seen, NO_PLAN):
            raise UnseenPlanError
        entry.delete()


def _is_over(today: date) -> Q:
    return Q(is_discussed=True) | Q(meets_on__lt=today)


def _locked_entry(lab: Lab, paper_id: int) -> Shortlisted | None:
    # Leaving takes the same lock, so nobody becomes a presenter as they go.
    Lab.objects.select_for_update().filter(pk=lab.pk).first()
    return lab.shortlist.filter(paper=paper_id).first()


def _save(lab: Lab, entry: Shortlisted, plan: Plan) -> Shortlisted:
    if entry.pk and plan == plan_of(entry):
        return entry
    first, last = allowed_days(lab)
    if plan.meets_on and plan.meets_on != entry.meets_on and not first <= plan.meets_on <= last:
        limits = f"from {short_date(first)} to {short_date(last)}"
        raise ValidationError(f"A date may be {limits}, and that one is {plan.meets_on}. Check its year.")
    if plan.presenter_id and not lab.members.filter(pk=plan.presenter_id).exists():
        raise ValidationError("That presenter is not a member of the lab. They may have left it.")
    _require_room(lab, entry, plan)
    entry.meets_on, entry.presenter_id, entry.is_discussed = plan
    entry.planned_at = timezone.now()
    entry.save()
    return entry


def _require_room(lab: Lab, entry: Shortlisted, plan: Plan) -> None:
    today = today_for(lab.schedule)
    is_coming = not plan.is_discussed and (plan.meets_on or today) >= today
    coming = list(coming_entries(lab, today).values_list("pk", flat=True))
    if is_coming and entry.pk not in coming and len(coming) >= MAX_SHORTLIST:
        advice = "Take one off, or mark it as discussed."
        raise ValidationError(f"The shortlist may hold {MAX_SHORTLIST} papers that are still to come. {advice}")
    if not entry.pk and shortlist_of(lab).count() >= MAX_WITH_PAST:
        advice = "Take some old ones off first."
        raise ValidationError(f"The shortlist may hold {MAX_WITH_PAST:,} papers, with the past ones. {advice}")
